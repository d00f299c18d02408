import { bare, isInstruction, whole, word, wordCount } from "./phrases.js";

/** How the unlabelled text under a heading or a lead-in is meant. */
export type Stance =
  | { kind: "lessons" | "mistakes" | "pitfalls" }
  /** `command` goes before a verb, as in "Never edit", and `label` before anything else. */
  | { kind: "ban"; command: string | null; label: string };

const THESE =
  "(?: ever)?(?: (?:to )?(?:do|doing|repeat|make))?(?: any of)?(?: (?:this|that|these|the following)(?: things| mistakes| patterns)?)?(?: again| list| ever| at all costs)?";
const WHERE = "(?= (?:in|when|with|for|on|during|while) |$)";
const NOT = "(?:did|does|do)(?: not|n['’]?t)";

const ban = (pattern: string, command: string | null, label: string): [RegExp, Stance] => [
  new RegExp(`(?<![^ ])(?:${pattern})`, "iu"),
  { kind: "ban", command, label },
];
const BANS = [
  ban(
    `(?<=^|(?:what|that|which|but|and) )(?:${NOT} (?:work|help)|not working)${WHERE}|(?<=(?:tried|tried (?:that|but|and)|approaches that|things that) )failed$|failed (?:approach|attempt|experiment|idea)e?s${WHERE}|dead ends${WHERE}|rejected (?:approach|idea|alternative)e?s$`,
    null,
    "Avoid (it did not work)",
  ),
  ban(
    `anti ?patterns${WHERE}|^anti ?pattern$|(?:bad|worst) (?:practice|habit|pattern|idea)s${WHERE}|^bad$`,
    null,
    "Avoid",
  ),
  ban(`never${THESE}$|never (?:to )?do${WHERE}`, "Never", "Never"),
  ban(`(?<!how )to avoid${WHERE}|(?<!how to )avoid${THESE}$`, "Don't", "Avoid"),
  ban(
    `(?:don['’]?t|do not|(?:must|should)(?: not|n['’]t)|stop(?= doing))${THESE}$|(?:don['’]?ts|do nots|not to do|not do)${WHERE}|(?:forbidden|prohibited|banned|disallowed|not allowed|off limits|no nos)(?: (?:action|command|pattern|practice|thing|operation)s)?$`,
    "Don't",
    "Avoid",
  ),
];
const FOREIGN_BAN =
  whole(`nie(?:mals)?, nicht tun, (?:zu )?vermeiden, verboten, jamais, à éviter, (?:à )?ne (?:pas|jamais)(?: faire)?, interdit, nunca,
  (?:qué )?no hacer, (?:a )?evitar, prohibido, não fa(?:zer|ça), proibido, никогда, нельзя, не делать, запрещено, антипаттерны,
  禁止(?:事项|事項)?, 不要做?, 避免, 反模式, アンチパターン, やってはいけないこと, 금지(?: ?사항)?, 하지 말 것`);
const MISTAKES =
  /(?<![^ ])(?:mistakes|failures|blunders|incidents|went wrong|did wrong|fehler|erreurs|errores|erros|ошибки)(?: (?:i |we )?made| log)?$/iu;
const PITFALLS = /^(?:(?:common|known|past|recent) )?(?:errors|pitfalls|traps|problems|issues|bugs)$/i;
const LESSONS =
  word(`lessons?, learnings?, learned, learnt, rules, gotchas, tips, (?<!bad |worst )practices, conventions, preferences, guidelines, insights,
  takeaways, principles, (?<!anti |bad )patterns, fixes, solutions, regeln, lektionen, erkenntnisse, leçons, règles, lecciones, reglas, lições,
  regras, уроки, правила, .{0,8}(?:教训|教訓|经验|經驗|规则|規則|学び|ルール|교훈|규칙).{0,4}`);
const TO_DO =
  "do(?:['’]?s)?, always(?: do)?(?: this)?, (?:do |use )?(?:this )?instead, what (?:to do|works|worked)(?: instead| well)?, good, prefer(?:red)?, must, allowed, recommended";
const COMMENDS = whole(TO_DO);
const OPENS_COMMENDING = new RegExp(`^(?:${TO_DO.replaceAll(", ", "|")}) `, "i");
const BOTH = / (?:and|vs\.?|or|&) |\/|, /i;

/** The stance that a heading or lead-in takes, and its other words. */
export function stanceOf(title: string): { stance: Stance; rest: string } | null {
  const words = bare(title);
  if (FOREIGN_BAN.test(words)) return { stance: { kind: "ban", command: null, label: words }, rest: "" };
  const hasBoth =
    BOTH.test(title) && title.split(BOTH).some((side) => COMMENDS.test(bare(side)) || LESSONS.test(bare(side)));
  if (COMMENDS.test(words) || (hasBoth && OPENS_COMMENDING.test(words)))
    return { stance: { kind: "lessons" }, rest: "" };
  // What stands under "How to avoid anti-patterns" is the cure.
  const isCure = /^(?:how to|avoiding|fixing|preventing) /i.test(words);
  const remark = /\(([^()]*)\)$/.exec(title)?.[1] ?? "";
  for (const [pattern, stance] of hasBoth || isCure ? [] : BANS) {
    if (pattern.test(words)) return { stance, rest: words.replace(pattern, "") };
    if (remark.match(pattern)?.index === 0) return { stance, rest: words };
  }
  if (isInstruction(title) || wordCount(words) > 6) return null;
  if (LESSONS.test(words)) return { stance: { kind: "lessons" }, rest: hasBoth ? "" : title };
  if (PITFALLS.test(words)) return { stance: { kind: "pitfalls" }, rest: "" };
  return MISTAKES.test(words) ? { stance: { kind: "mistakes" }, rest: "" } : null;
}

/** The words of a line that only announces a list, such as "Never:" or "**Python**". */
export function leadInOf(line: string): string | null {
  const text = line.trim();
  if (text.length > 200) return null;
  const words = text
    .replace(/\*\*|__/g, "")
    .replace(/^[*_]|[*_]$/g, "")
    .replace(/^[^\p{L}\d`.]+/u, "");
  if (/(?:[:：]|\.{3}|…)$/.test(words)) return words.replace(/(?:[:：]|\.{3}|…)$/, "").trim();
  return /^[^\p{L}\d*]{0,4}\*\*[^*]+\*\*$/u.test(text) || (wordCount(words) <= 2 && stanceOf(words)?.rest === "")
    ? words
    : null;
}

/** Whether a line turns the list below it into things to do, or not to do. */
export function takesSides(line: string): boolean {
  const words = leadInOf(line);
  return words !== null && (stanceOf(words)?.stance.kind === "ban" || COMMENDS.test(bare(words)));
}
