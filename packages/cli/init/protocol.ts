import { appendBlock } from "#core/text";
import { findSafetyRules } from "#core/workspace";

/** `logging` is two of the three rules, as someone who has their own way to log also has their own format. */
export const PARTS = ["logging", "boot"] as const;
export type Part = (typeof PARTS)[number];

export interface Logs {
  errors: string;
  learnings: string;
}

const TITLE = "Learning from corrections";

/** The lines to put at the end of these instructions. */
export function protocolFor(instructions: string, parts: readonly Part[], logs: Logs): string[] {
  const rules = parts.flatMap((part) => rulesOf(part, logs));
  const list = rules.flatMap((rule, index) =>
    rule.map((line, n) => (n === 0 ? `${index + 1}. ${line}` : line && `   ${line}`)),
  );
  const section = [`## ${TITLE}`, "", ...list];
  // Under "# Safety", a second-level section would be taken for more safety rules.
  const isSwallowed =
    findSafetyRules(appendBlock(instructions, section)).rules.length > findSafetyRules(instructions).rules.length;
  return isSwallowed || instructions.trim() === "" ? [`# ${TITLE}`, "", ...list] : section;
}

function rulesOf(part: Part, { errors, learnings }: Logs): string[][] {
  if (part === "boot") {
    return [
      [
        '**Start from what is known.** Ahead of each task, run `darwin boot --task "a few words on it"` and apply',
        "what it prints. Add `--agent` with your name and `--skill` with the skill's, where you have them. If you",
        `have no shell, read \`${errors}\` and \`${learnings}\` instead.`,
      ],
    ];
  }
  return [
    [
      `**Write it down, then answer.** When a person corrects you, add an entry at the end of \`${errors}\`,`,
      "and reply once it is saved.",
    ],
    [
      "**Give each entry this shape.** Use today's date, and leave the tag off if you were following no skill.",
      "",
      "```markdown",
      "## YYYY-MM-DD: A short title (YOUR-NAME) [DARWIN: the-skill]",
      "- Error: What happened, in brief.",
      "- Fix/Rule: One sentence that would have prevented it.",
      "```",
    ],
  ];
}
