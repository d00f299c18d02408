import { readSkillFile } from "#core/text";

const DECLARES_SHELL = /^allowed-tools:.*(?:\n[ \t-].*)*/m;
const RUNS_COMMAND =
  /(?:^[\W\d]{0,8}|[.,:] |\b(?:first|then|and|always) )(?:run|execute)\b[^.\n]{0,40}(?:`[^`\n]+`|:\s*```)|^ *```(?:ba|z)?sh\b/im;
const REACHES_FOR_TOOL = new RegExp(
  [
    String.raw`<(?:tool_call|tool_use|function_calls|invoke)\b`,
    String.raw`\bI (?:do not|don['’]t) have (?:direct )?(?:access to|the ability to (?:run|read|open|access))`,
    String.raw`\bI(?: can(?:not|['’]t)| am unable to|['’]m (?:unable|not able) to) (?:directly )?(?:access|run|execute|browse|open)\b`,
  ].join("|"),
  "i",
);

/** Why a skill can't do its job in a single call, by its own text, as words that follow "It". */
export function toolNeedOf(text: string, bundled: readonly string[], hasCases: boolean): string | undefined {
  const { body, bodyStart } = readSkillFile(text);
  const instructions = body.lines.slice(bodyStart).join("\n");
  const script = bundled.find((name) => name.startsWith("scripts/") && instructions.includes(name));
  if (script) return `runs ${script}`;
  // A person's cases may hold a command's output, unless the skill declares that it fetches that itself.
  const allowed = DECLARES_SHELL.exec(body.lines.slice(0, bodyStart).join("\n"))?.[0] ?? "";
  return (!hasCases || /\bbash\b/i.test(allowed)) && RUNS_COMMAND.test(instructions)
    ? "runs shell commands"
    : undefined;
}

/** The same, by its replies. */
export function toolNeedIn(replies: readonly string[]): string | undefined {
  const reaching = replies.filter((reply) => REACHES_FOR_TOOL.test(reply)).length;
  return reaching * 2 > replies.length ? `asked for a tool in ${reaching} of ${replies.length} replies` : undefined;
}

export function howToGiveTools(skill: string, need: string): string {
  return `It ${need}, and this model has no tools. Run it through your own agent, with DARWIN_MODEL="command:claude -p" or the like, in a folder that isn't logged in to a team. Or, if its cases hold all that it needs, list ${skill} under withoutTools in darwin.yaml.`;
}
