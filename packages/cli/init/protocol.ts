import { appendBlock, parseMarkdown } from "#core/text";
import { findSafetyRules, outlineOf, passagesOf } from "#core/workspace";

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

const LOG_FILE = /\b(?:errors?|lessons|learnings|corrections|mistakes)\.md\b|\.learnings\//i;
const LOG_BY_NICKNAME = /\b(?:lessons|learnings|error log)\b/i;
const CORRECTED = /\bcorrect(?:s|ed|ions?| you)\b|\bmistakes?\b|\bwrong\b|\bpush(?:es)? back\b|纠正|糾正|犯错/i;
const WRITES =
  /\b(?:write|add|append|log|record|update|capture|note|document|save|go(?:es)? (?:to|in))\b|记录|写入|更新/i;
const READS = /\b(?:read|review|check|load|consult|scan|skim)\b|读|查看|回顾/i;
const AT_START =
  /\b(?:before|start(?:s|ing|up)?|begin(?:s|ning)?|first|boot|(?:each|every) (?:session|task))\b|(?<![当目])前|开始|启动/i;
/** How many passages a list may run to, and still take its verb from the line that leads into it. */
const LIST_REACH = 5;

/** The parts of the protocol that some instructions already have, in Darwin's words or their author's. */
export function partsIn(text: string, { errors, learnings }: Logs): Part[] {
  const namesLog = (words: string): boolean =>
    LOG_FILE.test(words) || words.includes(errors) || words.includes(learnings);
  const passages = namesLog(text) ? outlineOf(passagesOf(parseMarkdown(text))) : [];
  const rules = passages.flatMap(({ words, parents }, index) => {
    if (!namesLog(words) && !LOG_BY_NICKNAME.test(words)) return [];
    const leadIn = passages.slice(Math.max(0, index - LIST_REACH), index).findLast((each) => /[:：]$/.test(each.words));
    const context = [parents.at(-1), leadIn].map((each) => each?.words ?? "").join(" ");
    // "mistakes.md" and "error log" are names, and neither an occasion nor a verb.
    const own = words.replace(/\b\w+\.md\b|\berror log\b/gi, "");
    return [{ verb: WRITES.test(own) || READS.test(own) ? own : context, occasion: `${context} ${own}` }];
  });
  const has = (verb: RegExp, occasion: RegExp): boolean =>
    rules.some((rule) => verb.test(rule.verb) && occasion.test(rule.occasion));
  const found: Record<Part, boolean> = {
    logging: /\bdarwin correct\b|\blog_correction\b|\[DARWIN:/.test(text) || has(WRITES, CORRECTED),
    boot: /\bdarwin boot\b|\bget_boot_text\b/.test(text) || has(READS, AT_START),
  };
  return PARTS.filter((part) => found[part]);
}
