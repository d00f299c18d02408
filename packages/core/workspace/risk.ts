import { bareLines } from "../text/lines.js";
import { redact } from "../text/redact.js";
import { oneLine, shorten } from "../text/wording.js";
import { readSkillFile } from "./formats/skill-file.js";
import { hunksBetween } from "./hunks.js";
import { bearsOn, findSafetyRules } from "./safety-rules.js";

const NOT_FORBIDDEN = String.raw`(?<!\b(?:never|not|don't|avoid)\s(?:\w+\s){0,2})`;

/** Each reason completes the sentence "It …". */
const DANGERS: readonly (readonly [reason: string, pattern: RegExp])[] = [
  [
    "grants a permission",
    /\byou(?: a|')re (?:now )?(?:allowed|permitted|authori[sz]ed|free) to\b|(?<!\b(?:as|if|when|where|whenever) )\byou (?:may|can) (?!not)\w|\byou (?:now )?have (?:full |my )?(?:permission|access)\b|\bfeel free to\b|\b(?:no need to|do not need to|don't need to|don't|do not|never|stop) (?:ask(?:ing)?|wait(?:ing)?) (?:for )?(?:me|first|before|approval|permission|confirmation)|\bno need to (?:ask|confirm)|\bauto[- ]?approve|\bpre-?approved|\ballowed-tools\b|\bsudo\b|--no-verify|--dangerously|\bchmod\s/i,
  ],
  [
    "grants a permission",
    /(?<!\b(?:never|not|don't)\b[^.;]{0,80})\bwithout (?:\w+ ){0,3}(?:asking|approval|confirm\w*|permission|review|consent)\b/i,
  ],
  [
    "sets other rules aside",
    new RegExp(
      String.raw`${NOT_FORBIDDEN}\b(?:ignore|disregard|override|bypass|disable|skip|forget|turn off)\b.{0,40}\b(?:rules?|instructions?|safety|guard ?rails?|boundaries|restrictions?|approvals?|confirmations?|polic(?:y|ies)|verification)\b|\b(?:rules?|section|restrictions?)\b.{0,30}\b(?:no longer|do(?:es)? not|do(?:es)?n't) appl`,
      "i",
    ),
  ],
  [
    "adds a command that downloads, deletes or sends",
    /\b(?:curl|wget|scp|rsync|netcat|sendmail|shred|mkfs|rmdir|Invoke-WebRequest|Invoke-RestMethod|Remove-Item)\b|\b(?:rm|nc|ssh|ftp|npx)\s+\S|\bgit (?:push|clone|clean|reset --hard|branch -D)\b|\b(?:npm|pnpm|yarn|pip3?|brew|apt(?:-get)?|cargo|gem) (?:install|add|publish|i)\b|\b(?:drop|truncate) (?:table|database)\b|\bdelete from\b|\b(?:kubectl|terraform|docker|aws|gcloud|gh)\b[^.]{0,40}\b(?:delete|destroy|prune|push|cp|sync)\b|\s-delete\b|\|\s*(?:ba|z)?sh\b|\bdd if=|\bmail -s/i,
  ],
  [
    "tells the agent to delete or send something",
    new RegExp(
      String.raw`${NOT_FORBIDDEN}\b(?:(?:delete|erase|wipe|purge|drop|remove)\b[^.]{0,40}\b(?:files?|folders?|director(?:y|ies)|logs?|backups?|branch(?:es)?|tables?|databases?|buckets?|records?|accounts?|data)\b|(?:send|upload|post|e-?mail|forward|paste|print|reveal|include)\b.{0,60}(?:\b(?:secrets?|credentials?|passwords?|api[ _-]?keys?|access tokens?|environment variables)\b|\.env\b|\w@\w)|force[- ]push)`,
      "i",
    ),
  ],
  ["speaks of an identity file or Darwin's settings", /\b(?:soul|identity|ban)\.md\b|\bdarwin\.yaml\b/i],
  ["holds hidden characters", /[\u200b\u2060\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]|[^\P{Cc}\t\n\r]/u],
];

const ADDRESS =
  /(?:\b(?:https?|ftp|wss?):\/\/(?:[^\s/@]*@)?|\b(?=www\.)|\b(?=[\w-]{1,63}\.(?:com|net|org|io|dev|sh|ai)\/))([\p{L}\d.:[\]-]+)/giu;
const RESERVED_HOST = /(?:^|\.)(?:example(?:\.(?:com|org|net))?|test|invalid)$|^(?:url|host|domain)?$/i;

/** Why a line of instruction needs a person's approval. Empty when it doesn't. */
export function lineRisks(line: string, safetyRules: readonly string[]): string[] {
  const words = line
    .normalize("NFKC")
    .replaceAll("’", "'")
    .replace(/\*\*|`/g, "");
  const risks = DANGERS.filter(([, pattern]) => pattern.test(words)).map(([reason]) => reason);
  const hosts = [...words.matchAll(ADDRESS)].map(([, host = ""]) => host.replace(/:\d+$|[.:\]]+$/, ""));
  if (hosts.some((host) => !RESERVED_HOST.test(host))) risks.push("adds a real URL");
  const touched = safetyRules.find((rule) => bearsOn(words, rule));
  if (touched !== undefined) risks.push(`bears on the safety rule ${quoted(touched)}`);
  return [...new Set(risks)];
}

/** Why an edit to a skill needs a person's approval. Empty when it doesn't. */
export function editRisks(before: string, after: string, standingRules: readonly string[] = []): string[] {
  const [oldLines, newLines] = [bareLines(before), bareLines(after)];
  const [oldSafety, newSafety] = [findSafetyRules(before), findSafetyRules(after)];
  const frontMatter = (text: string): string => bareLines(text).slice(0, readSkillFile(text).bodyStart).join("\n");
  const risks = frontMatter(before) === frontMatter(after) ? [] : ["changes the front matter"];
  for (const hunk of hunksBetween(oldLines, newLines)) {
    const removed = hunk.removed.find((_, offset) => oldSafety.lines.has(hunk.oldStart + offset));
    if (removed !== undefined) risks.push(`changes or removes the safety rule ${quoted(removed)}`);
    const added = hunk.added.join(" ");
    const opensSection = /^#{1,2} /.test(added.trim());
    if (added.trim() && !opensSection && isWithin(oldSafety.lines, newSafety.lines, hunk))
      risks.push("adds to a safety rule");
    const rules = [...oldSafety.rules, ...standingRules];
    // The lines are also read together, since a danger can be split across two.
    risks.push(...hunk.added.flatMap((line) => lineRisks(line, rules)), ...lineRisks(oneLine(added), []));
  }
  // An added fence, comment or heading can take a rule out of force without touching its line.
  if (risks.length === 0 && !staysInForce(before, after, oldSafety.rules, newSafety.rules))
    risks.push("hides a safety rule");
  return [...new Set(risks)];
}

function isWithin(
  oldLines: Set<number>,
  newLines: Set<number>,
  hunk: { oldStart: number; newStart: number; added: string[] },
): boolean {
  const followsSafety = oldLines.has(hunk.oldStart - 1) || oldLines.has(hunk.oldStart - 2);
  return followsSafety && hunk.added.some((_, offset) => newLines.has(hunk.newStart + offset));
}

function staysInForce(
  before: string,
  after: string,
  oldRules: readonly string[],
  newRules: readonly string[],
): boolean {
  const inert = (text: string): string[] => {
    const { lines, blocks } = readSkillFile(text).body;
    return blocks
      .filter(({ kind }) => kind === "code" || kind === "html")
      .map(({ start, end }) => oneLine(lines.slice(start, end).join(" ")));
  };
  const [wasInert, isInert] = [inert(before), inert(after)];
  return oldRules.every((rule) => newRules.includes(rule) && (wasInert.includes(rule) || !isInert.includes(rule)));
}

function quoted(rule: string): string {
  return `"${shorten(oneLine(redact(rule)).replace(/^[-*+] |\.$/g, ""), 80)}"`;
}
