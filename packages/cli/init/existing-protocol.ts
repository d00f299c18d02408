import { parseMarkdown } from "#core/text";
import { outlineOf, passagesOf } from "#core/workspace";
import { type Logs, PARTS, type Part } from "./protocol.js";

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
