import { oneLine } from "#core/text";

/** What people call the parts of an entry, by the role that each plays. */
const NAMES = {
  summary: "summary, tl;dr, zusammenfassung, résumé, resumen, resumo, 摘要, 概要, 概述, 总结, 요약, кратко",
  mistake: `mistake, my mistake, what went wrong, what i did wrong, what was wrong, what didn't work, what did not work,
    what failed, wrong, anti-pattern, antipattern, mistake pattern, failure mode, failed approach, was ging schief,
    ce qui a mal tourné, qué salió mal, o que deu errado, 错误做法, 失败模式, 失敗模式, 間違い, ミス, 실수, что пошло не так`,
  error: "error, fehler, erreur, erro, errore, 错误, 錯誤, エラー, 오류, 에러, ошибка",
  event: `what happened, incident, was ist passiert, was passierte, ce qui s'est passé, qué pasó, o que aconteceu,
    发生了什么, 经过, 何が起きたか, 事象, что произошло, что случилось`,
  symptom: `symptom, symptoms, error message, fehlermeldung, symptôme, síntoma, sintoma, 症状, 症狀, 现象, 現象, 错误信息,
    錯誤訊息, 증상, 현상, симптом`,
  problem: `problem, issue, bug, failure, vulnerability, gotcha, pitfall, challenge, problème, problema, 问题, 問題, 问题描述,
    問題描述, 错误描述, 課題, 문제, проблема`,
  pattern: "pattern, observation, finding, discovery, muster, patrón, padrão, 模式, パターン, 패턴, паттерн",
  cause: `cause, root cause, why, why it happened, why it failed, reason, diagnosis, ursache, grund, causa, causa raíz,
    causa raiz, cause racine, 原因, 根因, 根本原因, 원인, причина`,
  context: `context, situation, trigger, details, detail, description, background, scenario, rules violated,
    rule violated, kontext, beschreibung, contexte, contexto, descripción, descrição, 背景, 上下文, 场景, 情境, 描述, 详情,
    状況, 상황, 배경, контекст, описание`,
  protocol: "fix/rule, rule/fix",
  rule: `rule, new rule, prevention rule, preventive rule, note for next time, next time, going forward, do differently,
    how to apply, regel, règle, regla, regra, regola, 规则, 規則, ルール, 규칙, правило`,
  prevention: `prevention, prevent, how to avoid, how to prevent, guardrail, vermeidung, prävention, prévention,
    prevención, prevenção, 预防, 預防, 预防措施, 預防措施, 避免, 再発防止, 再発防止策, 予防, 예방, 재발 방지, 방지, профилактика,
    как избежать`,
  action: `suggested action, suggested fix, action, do instead, instead, correct, right, correct approach,
    correct pattern, better approach, recommendation, best practice, aktion, maßnahme, acción, ação, 建议, 建議, 建议修复,
    建议行动, 行动, 改进, 対策, アクション, 대책, 조치, действие`,
  lesson: `lesson, lesson learned, learning, learned, takeaway, key takeaway, insight, key insight, lektion, lehre,
    erkenntnis, leçon, lección, aprendizaje, lição, aprendizado, lezione, 教训, 教訓, 经验, 經驗, 学び, 교훈, урок, вывод`,
  correction: "correction, user correction, korrektur, corrección, correção, 纠正, 糾正, 訂正, 정정",
  fix: `fix, the fix, solution, remediation, remedy, mitigation, workaround, lösung, behebung, correctif, solución,
    solução, soluzione, 修复, 修復, 修正, 解决, 解決, 解决方案, 解決方案, 解决方法, 解決方法, 解決策, 解法, 正确做法, 正確做法, 対処, 해결,
    해결책, 해결 방법, 수정, решение, исправление`,
  resolution: "resolution, what worked, what fixed it, résolution, resolución, resolução",
  date: "date, logged, first seen, first-seen, timestamp, datum, fecha, data, 日期, 时间, 時間, 记录时间, 日付, 날짜, 일자, дата",
  agent: "agent, agente, агент, エージェント, 에이전트",
  skill: "skill",
  title: "title, topic, titel, titre, título, 标题, 標題, タイトル, 제목",
  status: "status, statut, estado, 状态, 狀態, ステータス, 상태, статус",
  aside: `metadata, priority, area, severity, category, tags, impact, note, notes, source, file, files, related files,
    see also, scope, module, evidence, confidence, verification, example, commit, occurrences, recurrence-count,
    recurrence, last updated, updated, created, purpose, format, project, owner, version, why it matters`,
} as const;

export type Role = keyof typeof NAMES | "unknown";

export interface Label {
  role: Role;
  /** False when the label only starts or ends with a known name, as "Our solution" does. */
  exact: boolean;
}

/** Each list is in order of preference. */
export const ERROR_ROLES: readonly Role[] = ["summary", "mistake", "error", "event", "symptom", "problem"];
export const FIX_ROLES: readonly Role[] = [
  "protocol",
  "rule",
  "prevention",
  "action",
  "lesson",
  "correction",
  "fix",
  "resolution",
];
export const BACKGROUND_ROLES: readonly Role[] = ["pattern", "cause", "context"];

export const isErrorLabel = ({ role }: Label): boolean => ERROR_ROLES.includes(role);
export const isFixLabel = ({ role }: Label): boolean => FIX_ROLES.includes(role);
export const isErrorOrFix = (label: Label): boolean => isErrorLabel(label) || isFixLabel(label);
/** An error, a fix or their background, as opposed to metadata such as a date or a status. */
export const isContentLabel = (label: Label): boolean => isErrorOrFix(label) || BACKGROUND_ROLES.includes(label.role);

const UNKNOWN: Label = { role: "unknown", exact: false };
const LONGEST_LABEL = 60;

const ROLES = new Map(
  Object.entries(NAMES).flatMap(([role, names]) => names.split(",").map((name) => [normalise(name), role as Role])),
);
const UNSPACED = [...ROLES]
  .filter(([name]) => /[\p{sc=Han}\p{sc=Katakana}]/u.test(name))
  .sort(([a], [b]) => b.length - a.length);

export function labelOf(written: string): Label {
  if (written.length > LONGEST_LABEL) return UNKNOWN;
  const name = ROLES.has(written.toLowerCase()) ? written.toLowerCase() : normalise(written);
  const role = ROLES.get(name);
  if (role !== undefined) return { role, exact: true };
  const words = name.split(/[ /]/);
  if (words.length > 5) return UNKNOWN;
  const edges = [words.slice(0, 2).join(" "), words.slice(-2).join(" "), words[0] ?? "", words.at(-1) ?? ""];
  const near = [
    ...edges.map((edge) => ROLES.get(edge) ?? ROLES.get(edge.replace(/(?<=x)es$|s$/, ""))),
    name.length <= 8 ? UNSPACED.find(([known]) => name.endsWith(known) || name.startsWith(known))?.[1] : undefined,
  ];
  const labels = near.map((each): Label => ({ role: each ?? "unknown", exact: false }));
  return labels.find(isFixLabel) ?? labels.find(isContentLabel) ?? UNKNOWN;
}

/** Removes case, accents, emphasis, emoji, numbering and remarks in brackets. */
function normalise(written: string): string {
  const letters = written
    .normalize("NFKD")
    .replace(/\([^()]*\)|['’]|[\u0300-\u036f]/g, "")
    .replace(/[^\p{L}/;-]/gu, " ");
  return oneLine(letters)
    .replace(/ ?\/ ?/, "/")
    .normalize("NFC")
    .toLowerCase();
}

export interface LabelledLine {
  label: Label;
  bold: boolean;
  rest: string;
}

const EMOJI = String.raw`(?:[\p{Extended_Pictographic}\ufe0f\u200d✓✗→]{1,6} ?)?`;
const BOLD_LABEL = new RegExp(
  String.raw`^${EMOJI}(\*\*|__|\*|_)([^*_:：]{1,60}?)(?: ?[:：] ?\1|\1(?: ?\([^()]{1,40}\))? ?[:：]|\1(?: [—–-](?= )|$)|\.\1)[ \t]?`,
  "u",
);
const PLAIN_LABEL = /^([^:：`*"[\]<>|]{1,40})(?:：|:(?!\/\/|:))[ \t]?/u;

/** A line that opens with a label, given without its list mark. */
export function readLabelledLine(line: string): LabelledLine | null {
  const bold = BOLD_LABEL.exec(line);
  const found = bold ?? PLAIN_LABEL.exec(line);
  if (found === null) return null;
  const label = labelOf(found.at(-1) ?? "");
  // Bold words with no colon are emphasis, unless they are exactly a label.
  if (!label.exact && !/[:：]/.test(found[0])) return null;
  return { label, bold: bold !== null, rest: line.slice(found[0].length) };
}
