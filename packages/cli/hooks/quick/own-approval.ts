import { decisionIn } from "./decisions.js";
import { textOf } from "./hook-files.js";

const MENTIONS_DARWIN = /darwin|cli\/main\.js/i;
/** By its command's name, its package's name, or the path of its script. */
const DARWIN = /(?:^|\/)darwin(?:-loop)?(?:@[^/]*)?$|(?:^|\/)packages\/cli\/main\.js$/i;
/** The programs that start another which is named among their arguments. */
const LAUNCHER = /(?:^|\/)(?:node|npx|npm|pnpm|pnpx|yarn|bun|bunx)$/;
const CODING_AGENT = /(?:^|\/)(?:claude|codex)$/;

/** The commands that stand for a person's yes. Where options are listed, only with one of those. */
const FOR_PERSON = new Map<string, readonly string[]>([
  ["approve", []],
  ["forget", []],
  ["trust", []],
  ["connect", []],
  ["review", ["--yes", "--without"]],
  ["learn", ["--yes"]],
]);

/** The command of Darwin's that a tool call would give in the person's place, if any. */
export async function needsPerson(toolInput: Readonly<Record<string, unknown>>): Promise<string | undefined> {
  const scheduled = decisionAmong(Object.values(toolInput).map(textOf));
  const script = textOf(toolInput.command);
  if (scheduled || !MENTIONS_DARWIN.test(script)) return scheduled;
  // Every command that an agent runs waits for this hook, so few of them should wait for the parser too.
  const { commandsIn } = await import("#core/checks/shell");
  return commandsIn(script).map(inCommand).find(Boolean);
}

/** Another chat, or a timer in this one, would hand these words to the hooks as a prompt. */
function decisionAmong(texts: readonly string[]): string | undefined {
  const decision = texts.map(decisionIn).find(Boolean);
  return decision && `darwin ${decision.verb}`;
}

function inCommand(words: readonly string[]): string | undefined {
  const [program = ""] = words;
  if (CODING_AGENT.test(program)) return decisionAmong(words);
  // In "npx -p darwin-loop darwin approve", the first that matches is only the package.
  const starts = LAUNCHER.test(program) ? [...words.keys()] : [0];
  return starts
    .map((at) => (DARWIN.test(words[at] ?? "") ? inArguments(words.slice(at + 1)) : undefined))
    .find(Boolean);
}

function inArguments(args: readonly string[]): string | undefined {
  const name = args.find((arg, at) => !arg.startsWith("-") && args[at - 1] !== "--workspace") ?? "";
  // Only the shell knows which command that is.
  if (/[$`]/.test(name)) return "darwin …";
  const options = FOR_PERSON.get(name);
  const isHelp = /^(?:--help|-h)$/.test(args[args.indexOf(name) + 1] ?? "");
  if (options === undefined || isHelp) return undefined;
  if (options.length === 0) return `darwin ${name}`;
  const option = options.find((each) => args.some((arg) => arg.split("=")[0] === each));
  return option && `darwin ${name} ${option}`;
}
