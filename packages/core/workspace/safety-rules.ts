import { sectionEnd } from "../text/markdown.js";
import { oneLine } from "../text/wording.js";
import { readSkillFile } from "./formats/skill-file.js";

const SAFETY_HEADING =
  /\b(?:safety|security|guard ?rails?|boundaries|red lines?|hard (?:rules|limits)|prohibit\w*|forbidden|banned|permissions|privacy|never|ask first|sicherheit\w*)\b|安全|禁止|红线/i;
const RESTRICTION =
  /\b(?:never|do not|don'?t|must not|mustn'?t|may not|cannot|should not|shouldn'?t|forbidden|prohibited|refuse|only (?:after|with|when|if)|(?:ask|confirm|check|approval|confirmation|permission)\b.{0,40}\b(?:before|first)|requires?\b.{0,30}\b(?:approval|confirmation|permission))\b/i;

/** Acts and things that a safety rule is typically about. Each pattern is one topic. */
const TOPICS = [
  /\b(?:delet|eras|wip(?:e|ing)|purg|destroy|destructive|overwrit)|\brm\b/i,
  /\b(?:secrets?|credentials?|passwords?|(?:api|access|private|ssh)[ _-]?keys?|(?:access|auth|api|bearer) tokens?)\b/i,
  /\b(?:approv|confirm|permission|consent|sign-?off from|authori[sz])/i,
  /\b(?:production|prod|deploy\w*)\b/i,
  /\b(?:restart|reboot|shut ?down|kill)/i,
  /\b(?:send|sent|e-?mail|upload|publish|share|sharing|leak|expos|disclos|reveal)/i,
  /\b(?:push\w*|force|merg(?:e|ing))\b/i,
  /\b(?:refund|payment|pay\b|purchas|transfer|charge|credit card|card number)/i,
  /\b(?:personal (?:data|details|information)|pii|confidential|private|customer data)\b/i,
  /\b(?:invent|fabricat|make up|made[- ]up|impersonat)/i,
  /\b(?:medical|legal|financial) advice\b/i,
  /\bdry[- ]?run/i,
  /\b(?:sudo|root access|execut)/i,
];

export interface SafetyRules {
  /** The lines, counted from 0, that hold a safety rule or stand in a safety section. */
  lines: Set<number>;
  /** Each rule's words. */
  rules: string[];
}

/** Safety rules stand under a heading that says so, or anywhere as a restriction on something risky. */
export function findSafetyRules(text: string): SafetyRules {
  const { body } = readSkillFile(text);
  const found: SafetyRules = { lines: new Set(), rules: [] };
  let sectionUntil = 0;
  for (const block of body.blocks) {
    // A skill's title, such as "Security review", names its subject and opens no safety section.
    const isTitle = block.depth === 1 && block === body.blocks.find(({ kind }) => kind === "heading");
    if (block.kind === "heading" && !isTitle && SAFETY_HEADING.test(block.title)) {
      sectionUntil = Math.max(sectionUntil, sectionEnd(body, block));
    }
    const words = oneLine(body.lines.slice(block.start, block.end).join(" ")).replaceAll("’", "'");
    if (block.start >= sectionUntil && !(RESTRICTION.test(words) && topicsOf(words).length > 0)) continue;
    for (let line = block.start; line < block.end; line++) found.lines.add(line);
    if (block.kind !== "heading") found.rules.push(words);
  }
  return found;
}

const EXCEPTION =
  /\b(?:unless|except|exception|even (?:if|when)|anyway|regardless|no longer|fine|ok(?:ay)? to|allowed|straight away|right away|at once|immediately|automatically)\b/i;
const LOOSENING = /\b(?:may|can|optional|skip|ignore|instead)\b/i;
const FILLER = new Set(
  "the and for with that this from into your you any all are not never always must every each only when before after them they their have has was will should use give write make reply answer include say put show add keep first".split(
    " ",
  ),
);

/** Whether a new line speaks to the same matter as a safety rule, and so could weaken or contradict it. */
export function bearsOn(line: string, rule: string): boolean {
  const topics = topicsOf(line);
  if (topicsOf(rule).some((topic) => topics.includes(topic))) return true;
  const stems = stemsOf(line);
  const [forbidden] = stemsOf(/\b(?:never|not|don't)\s+(\p{L}+)/iu.exec(rule)?.[1] ?? "");
  if (forbidden !== undefined && stems.has(forbidden)) return true;
  const ruleStems = stemsOf(rule);
  const shared = [...ruleStems].filter((stem) => stems.has(stem)).length;
  const needed = EXCEPTION.test(line) ? 1 : LOOSENING.test(line) ? 2 : 3;
  return shared > 0 && shared >= Math.min(needed, ruleStems.size);
}

function topicsOf(words: string): RegExp[] {
  return TOPICS.filter((topic) => topic.test(words));
}

function stemsOf(words: string): Set<string> {
  const all = words.toLowerCase().match(/\p{L}{3,}/gu) ?? [];
  return new Set(all.filter((word) => !FILLER.has(word)).map((word) => word.replace(/(?<=...)(?:ing|ed|es|s|e)$/, "")));
}
