import type { Role } from "./labels.js";
import type { Note } from "./notes.js";
import { isInstruction } from "./phrases.js";

const CORRECTED_BY_A_PERSON = new RegExp(
  [
    String.raw`\b(?:user|human|owner|reviewer)(?:'s)?[ _](?:had to |has |then |explicitly )?(?:correct(?:ed|ion|s)?|feedback|pointed out|complained|objected|called (?:it|me|this) out|told me|reminded me)\b`,
    String.raw`\bcorrected by (?:the )?(?:user|human|owner)\b`,
    String.raw`\bcategory\W{1,6}correction\b`,
    "用[户戶](?:纠正|糾正|指出|批评)|ユーザー(?:から|に|が|の)(?:指摘|訂正)|사용자가? ?(?:지적|정정)",
    "(?:nutzer|user) (?:hat )?korrigiert|utilisateur a corrigé|usuario corrigió|usuário corrigiu|пользователь (?:поправил|указал)",
  ].join("|"),
  "i",
);
const LESSONS = /lesson|learning|correction|mistake|lektion|leçon|lecci[oó]n|liç[õã]|урок|^教[训訓]|^교훈/i;
const FAILURE =
  /\b(?:fail(?:s|ed|ure)?|crash(?:es|ed)?|timeout|not found|\w{0,40}(?:error|exception))\b|失[败敗]|报错|실패/i;
const CONDUCT: readonly Role[] = ["mistake", "rule", "correction"];
const FAULT: readonly Role[] = ["error", "symptom", "problem"];

/** Whether an entry tells of a tool, a build or code that failed, and not of what the agent should have done. */
export function isIncident({ isProtocol, skills, source, id, title, logTitle, fields, hasHeading }: Note): boolean {
  if (isProtocol || (skills.length > 0 && /\[DARWIN/i.test(source)) || CORRECTED_BY_A_PERSON.test(source)) return false;
  if (/^(?:ERR|BUG)/i.test(id ?? "")) return true;
  const has = (roles: readonly Role[]): boolean => fields.some(({ role }) => roles.includes(role));
  if (has(CONDUCT) || LESSONS.test(id ?? "") || (LESSONS.test(logTitle) && !/error|bug/i.test(logTitle))) return false;
  return has(FAULT) || (hasHeading && title !== null && FAILURE.test(title) && !isInstruction(title));
}

const COUNT = /^[-*+ \t]{0,8}(?:recurrence[- ]count|occurrences|times seen)[*: \t]{1,8}(\d{1,6})\b(?!-)/gim;
const RECURRENCE = /^#{2,6} recurrence\b/gim;

export function occurrencesOf({ source, marker }: Note): number {
  if (marker !== null) return 1;
  const told = 1 + (source.match(RECURRENCE)?.length ?? 0);
  return [...source.matchAll(COUNT)].reduce((most, [, count]) => Math.max(most, Number(count)), told);
}
