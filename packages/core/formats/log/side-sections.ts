import type { Problem } from "#core/base";
import { isAdvice } from "./advice.js";
import type { Draft } from "./draft.js";
import type { Frame } from "./frame.js";
import { tellsFix, tellsLesson } from "./labels.js";
import { isDated, listDrafts } from "./lists.js";
import { isField, type Part, textOf } from "./parts.js";
import { bare, speaksOfTheLog, whole, wordCount } from "./phrases.js";

/**
 * A section that is no list of entries. A `guide` is about the log, `tasks` and `other` are about something else,
 * and an `unsure` one has a name that a guide and a topic share.
 */
export type Side = "guide" | "unsure" | "tasks" | "other";

const TASKS =
  whole(`to ?dos?(?: list)?, (?:open |pending )?(?:tasks|action items), backlog, roadmap, next steps, follow ups?, open questions,
  ideas, wish ?list, aufgaben, à faire, tareas, tarefas, задачи, 待办(?:事项)?, 待辦(?:事項)?, 할 일`);
const OTHER =
  whole(`(?:key |team |emergency )?contacts?(?: info| information| details| list)?, team(?: members)?, about (?:us|the project|this project), people, owners, maintainers, authors, contributors,
  on call(?: rota| rotation| schedule)?, (?:project )?(?:background|context), (?:project|revision|version) history, changelog, licen[cs]e, credits,
  acknowledge?ments, glossary, (?:useful |related |external |quick )?(?:links|references|resources)(?: (?:and )?(?:links|references|resources))?,
  see also, further reading, related(?: docs| documents| files)?, kontakte?, hintergrund, liens, références, contactos?, contatos?,
  enlaces, refer[eê]ncias, контакты, ссылки, 联系人, 联系方式, 背景, 参考(?:资料|資料|链接)?, 相关链接, 連絡先, リンク, 연락처, 참고(?: 자료)?`);
const UNSURE =
  whole(`formats?, schemas?, templates, status(?:es)?, summary, overview, usage, instructions, purpose, introduction, about, index,
  contents, categories, statistics, stats, formato, формат, 格式, 说明, 형식`);
const DESCRIBES_A_FIELD =
  /^\W{0,3}(?:what|how|why|describe|brief(?:ly)?|short|(?:one|a) (?:line|sentence)|e\.g|(?:the|an?|your) [^.]*$)|\bhere\W?$/i;
const LOG_WORDS = /\b(?:entry|lessons?|learnings?|mistakes?|corrections?|session|headings?|YYYY)\b/i;

export function sideOf(title: string, isGuide: boolean): Side | null {
  const words = bare(title);
  if (TASKS.test(words)) return "tasks";
  if (OTHER.test(words)) return "other";
  if (!isGuide) return null;
  return UNSURE.test(words) || /^status ?:/i.test(title) ? "unsure" : "guide";
}

/** The entries that stand in such a section all the same. */
export function sideDrafts(side: Side, parts: readonly Part[], warnings: Problem[], frame: Frame): Draft[] {
  // Entries are often added straight after the guide, with only a rule or their date to tell them from it.
  const end = parts.findIndex(({ kind }) => kind === "break");
  const goesByDate = side === "guide" || side === "unsure";
  const isAfter = (part: Part, index: number): boolean =>
    (end >= 0 && index > end) || (goesByDate && isDated(part) && !part.lines[0]?.startsWith("|"));
  const after = listDrafts(parts.filter(isAfter), "title", warnings, frame);
  if (side === "guide") return after;
  const own = parts.filter((part, index) => !isAfter(part, index));
  const labelled = listDrafts(own, "leaf", [], frame).filter(isFilledIn);
  const isAboutTheLog = own.some((part) => speaksOfTheLog(textOf(part)));
  const unread = side === "tasks" || isAboutTheLog ? undefined : own.find(isStrayAdvice);
  if (unread && !labelled.some(({ start, end }) => start <= unread.start && unread.start < end)) {
    warnings.push({
      line: unread.start + 1,
      message: 'this was not read, as its heading is not one for entries: if it is a rule, put "Rule:" before it.',
    });
  }
  return [...labelled, ...after].sort((a, b) => a.start - b.start);
}

/** A template's labels are followed by what to write there. */
function isFilledIn({ parts }: Draft): boolean {
  const told = parts
    .filter(isField)
    .filter(({ label }) => label.exact && label.role !== "summary" && tellsLesson(label));
  const fixes = told.filter(({ label }) => tellsFix(label));
  const judged = fixes.length > 0 ? fixes : told;
  return parts[0]?.kind !== "line" && judged.some((field) => !DESCRIBES_A_FIELD.test(textOf(field).slice(0, 200)));
}

function isStrayAdvice(part: Part): boolean {
  const text = textOf(part);
  return (
    (part.kind === "item" || part.kind === "prose") &&
    !isField(part) &&
    wordCount(text) > 2 &&
    isAdvice(text) &&
    !LOG_WORDS.test(text)
  );
}
