import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Command, parse, type Word } from "unbash";
import { ModelUnavailableError } from "#core/base";
import { parseJson, shellQuote } from "#core/text";
import type { Agent, CliProbe, NewArguments } from "../agents/agent.js";
import { switchesIn } from "../agents/cli-arguments.js";
import { AGENTS } from "../agents/registry.js";

export const TOOLS_OFF_VARIABLES: Record<string, string> = Object.fromEntries(
  AGENTS.flatMap(({ cli }) => Object.entries(cli?.toolsOffVariables ?? {})),
);

/** A program's name, without its folder or its package's version. */
const PROGRAM = /(?:^|\/)([^/@]+)(?:@[^/\s]+)?$/;

type Replacement = (agent: Agent, args: readonly Word[]) => string[];

/** The user's line, with each agent's CLI unable to act. `run` runs a line as the call will. */
export async function withToolsOff(
  line: string,
  folder: string,
  run: (line: string) => Promise<unknown>,
): Promise<string> {
  const replacements = new Map<Agent, NewArguments>();
  // Until an agent's tools can be turned off, it is only asked for its version.
  const rewrite = (): string =>
    replaceArguments(line, (agent, args) => replacements.get(agent)?.(args) ?? ["--version"]);
  const inLine = new Set<Agent>();
  replaceArguments(line, (agent) => {
    inLine.add(agent);
    return [];
  });

  for (const agent of AGENTS) {
    const { title, cli } = agent;
    if (!cli || !inLine.has(agent)) continue;
    // The whole line is run, since any part of it may say which program and which settings are meant.
    const ask: CliProbe["ask"] = async (question, schema, options) => {
      const file = join(folder, question.replace(/\W+/g, "-"));
      replacements.set(agent, (args) => [...options(args), question, `>${shellQuote(file)}`]);
      const running = run(rewrite());
      // A later part of the line may fail for want of a reply, which matters only if there is no answer.
      await Promise.allSettled([running]);
      const answer = schema.safeParse(parseJson(await readFile(file, "utf8").catch(() => "")));
      if (answer.success) return answer.data;
      await running;
      throw new ModelUnavailableError(
        `${title}'s tools can't be turned off, as "${cli.programs[0]} ${question}" gave no list. Update ${title}, or name another model.`,
      );
    };
    replacements.set(agent, await cli.toolsOff({ folder, ask }));
  }
  return rewrite();
}

/** Replaces the arguments of each agent's CLI in a shell line. Variables, launchers and pipes stay. */
function replaceArguments(line: string, replacement: Replacement): string {
  const edits = commandsIn(line).flatMap((command) => editsOf(command, replacement));
  // An edit inside an argument that is replaced, such as "$(claude -p)", goes with that argument.
  return edits
    .filter((edit) => !edits.some(({ pos, end }) => pos < edit.pos && edit.end < end))
    .sort((a, b) => b.pos - a.pos)
    .reduce((edited, { pos, end, text }) => edited.slice(0, pos) + text + edited.slice(end), line);
}

function commandsIn(line: string): Command[] {
  const commands: Command[] = [];
  // The parser has no walker, and its nodes show their lazy children only when they are serialised.
  JSON.stringify(parse(line), (_key, node) => {
    if (node?.type === "Command") commands.push(node);
    return node;
  });
  return commands;
}

function editsOf({ name, suffix, end }: Command, replacement: Replacement): Pick<Word, "pos" | "end" | "text">[] {
  const words = [name, ...suffix].filter((node) => node?.type === "Word");
  for (const [index, word] of words.entries()) {
    const args = words.slice(index + 1);
    const program = PROGRAM.exec(word.value)?.[1] ?? "";
    // After another program, the name may be a mere argument, as in `llm -m claude`.
    const agent = AGENTS.find(
      ({ cli }) => cli?.programs.includes(program) && (index === 0 || switchesIn(args, cli.batchMode).length > 0),
    );
    if (agent)
      return [
        ...args.map(({ pos, end }) => ({ pos, end, text: "" })),
        // They go last, so that a redirect among them wins over the user's.
        { pos: end, end, text: ` ${replacement(agent, args).join(" ")}` },
      ];
    if (/^-[a-z]*c$/.test(words[index - 1]?.value ?? "")) {
      const script = replaceArguments(word.value, replacement);
      if (script !== word.value) return [{ pos: word.pos, end: word.end, text: shellQuote(script) }];
    }
  }
  return [];
}
