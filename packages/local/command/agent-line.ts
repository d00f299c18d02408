import { type Command, parse, type Word } from "unbash";
import { shellQuote } from "#core/text";

export type AgentName = "claude" | "codex";

/** Gives the shell words that take the place of the user's arguments. */
export type NewArguments = (agent: AgentName, args: readonly Word[]) => string[];

const AGENTS = [
  { name: "claude", program: /(?:^|\/)claude(?:-code)?(?:@[^/\s]+)?$/, batchMode: ["-p", "--print"] },
  { name: "codex", program: /(?:^|\/)codex(?:@[^/\s]+)?$/, batchMode: ["exec", "e"] },
] as const;

/** Replaces the arguments of each `claude` and `codex` in a shell line. Variables, launchers and pipes stay. */
export function replaceAgentArguments(line: string, newArguments: NewArguments): string {
  const edits = commandsIn(line).flatMap((command) => editsOf(command, newArguments));
  // An edit inside an argument that is replaced, such as "$(claude -p)", goes with that argument.
  return edits
    .filter((edit) => !edits.some(({ pos, end }) => pos < edit.pos && edit.end < end))
    .sort((a, b) => b.pos - a.pos)
    .reduce((edited, { pos, end, text }) => edited.slice(0, pos) + text + edited.slice(end), line);
}

/** The given options with their values, as the user wrote them. `values` says which values to keep. */
export function optionsIn(args: readonly Word[], names: readonly string[], values = /^/): string[] {
  return args.flatMap(({ text, value }, index) => {
    const next = args[index + 1];
    if (names.includes(value)) return next && values.test(next.value) ? [text, next.text] : [];
    const joined = names.find((name) => value.startsWith(name.length === 2 ? name : `${name}=`));
    return joined && values.test(value.slice(joined.length).replace(/^=/, "")) ? [text] : [];
  });
}

export function switchesIn(args: readonly Word[], names: readonly string[]): string[] {
  return args.map(({ value }) => value).filter((value) => names.includes(value));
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

function editsOf({ name, suffix, end }: Command, newArguments: NewArguments): Pick<Word, "pos" | "end" | "text">[] {
  const words = [name, ...suffix].filter((node) => node?.type === "Word");
  for (const [index, word] of words.entries()) {
    const args = words.slice(index + 1);
    // After another program, the name may be a mere argument, as in `llm -m claude`.
    const agent = AGENTS.find(
      ({ program, batchMode }) => program.test(word.value) && (index === 0 || switchesIn(args, batchMode).length > 0),
    );
    if (agent)
      return [
        ...args.map(({ pos, end }) => ({ pos, end, text: "" })),
        // They go last, so that a redirect among them wins over the user's.
        { pos: end, end, text: ` ${newArguments(agent.name, args).join(" ")}` },
      ];
    if (/^-[a-z]*c$/.test(words[index - 1]?.value ?? "")) {
      const script = replaceAgentArguments(word.value, newArguments);
      if (script !== word.value) return [{ pos: word.pos, end: word.end, text: shellQuote(script) }];
    }
  }
  return [];
}
