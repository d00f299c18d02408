import { contentId, type Problem } from "#core/base";
import {
  isObsolete,
  LIST_MARK,
  lessonOf,
  MARKER,
  type Marker,
  RULES_HEADING,
  readEntries,
  readMarker,
  readTags,
  retiredBlocks,
  takeRetirement,
  withoutConflicts,
  writeMarker,
  writeTag,
} from "#core/formats/log";
import {
  appendBlock,
  escapeMarkdown,
  gist,
  hasUndecoded,
  type MarkdownDocument,
  oneLine,
  parseMarkdown,
  remembering,
  type Splice,
  spliceLines,
  unescapeMarkdown,
} from "#core/text";

const AGENT_TAG = /(?<!\\)\[AGENT ?:([^\]]{0,200})\]/i;

/** One of Darwin's rules as the file should show it. With no text it is a comment alone, which no agent acts on. */
export interface RuleLine {
  text: string;
  skills: readonly string[];
  agent?: string | null;
  marker: Marker;
}

/** One of Darwin's lines, or a person's entry: a list item, a row or a whole section. */
export interface Learning {
  text: string;
  skills: string[];
  marker: Marker | null;
  start: number;
  end: number;
  /** On one of Darwin's lines: the one agent that it is for. */
  agent?: string | undefined;
  /** Struck through, tagged or filed as retired. The text of one of Darwin's lines comes without those marks. */
  obsolete?: true;
  /** These are for a person's entry. */
  date?: string | null;
  title?: string | null;
}

export function readLearnings(text: string): { entries: Learning[]; warnings: Problem[] } {
  const { entries, warnings } = readEntries(text, "learnings", (entry): Learning => {
    const { skills, start, end, date, title } = entry;
    return {
      text: lessonOf(entry),
      skills,
      marker: null,
      start,
      end,
      date,
      title,
      ...(isObsolete(entry) && { obsolete: true }),
    };
  });
  return { entries: [...markedLines(text), ...entries].sort((a, b) => a.start - b.start), warnings };
}

export function markedLines(text: string): Learning[] {
  if (!text.includes("<!-- darwin")) return [];
  return entriesOf(parseMarkdown(withoutConflicts(text).text)).filter(({ marker }) => marker !== null);
}

/** Darwin's lines and all other list items, read literally. */
function entriesOf({ lines, blocks }: MarkdownDocument): Learning[] {
  const retired = retiredBlocks(blocks);
  return blocks.flatMap((block): Learning[] => {
    const { kind, start, end } = block;
    const marked = lines.slice(start, end).findIndex((line) => MARKER.test(line));
    const isComment = kind === "html" && lines[start]?.replace(MARKER, "").trim() === "";
    if (kind !== "item" && (marked < 0 || (kind !== "text" && !isComment))) return [];
    // What a person adds under one of Darwin's rules is theirs, so the rule ends at its marker.
    const last = marked < 0 ? end : start + marked + 1;
    const source = oneLine(lines.slice(start, last).join(" "));
    const { skills, rest } = readTags(source.replace(MARKER, "").replace(LIST_MARK, ""));
    const { words, isRetired } = takeRetirement(rest.replace(AGENT_TAG, "").trim());
    const text = unescapeMarkdown(words);
    return [
      {
        text,
        skills,
        agent: AGENT_TAG.exec(rest)?.[1]?.trim() || undefined,
        marker: readMarker(source),
        start,
        end: last,
        ...(text !== "" && (isRetired || retired.has(block)) && { obsolete: true }),
      },
    ];
  });
}

/** Updates Darwin's own lines to match `rules`, by id, and leaves every other byte alone. Null takes a line out. */
export function writeLearnings(text: string, rules: ReadonlyMap<string, RuleLine | null>, addMissing: boolean): string {
  const document = parseMarkdown(text);
  const { lines, blocks } = document;
  const entries = entriesOf(document);
  const wordsFor = (id: string): string | undefined => {
    const rule = rules.get(id);
    return rule?.text ? ruleId(rule.text) : rule?.marker.words;
  };
  const copies = linesById(entries, wordsFor);
  // The first stays, so that clones which tidy the same merge take out the same lines.
  const own = new Map([...copies].map(([id, each]) => [id, each.find(({ text }) => hasUndecoded(text)) ?? each[0]]));
  // A rule that is brought back can't stay under a heading that retires it.
  const moves = (id: string): boolean => Boolean(addMissing && own.get(id)?.obsolete && rules.get(id)?.text);
  const splices = entries.flatMap((entry): Splice[] => {
    const id = entry.marker?.id ?? "";
    const rule = rules.get(id);
    if (rule === undefined || !copies.get(id)?.includes(entry)) return [];
    const current = lines.slice(entry.start, entry.end);
    const replacement = rule !== null && entry === own.get(id) && !moves(id) ? refreshed(entry, current, rule) : [];
    return replacement.join("\n") === current.join("\n") ? [] : [{ ...entry, lines: replacement }];
  });
  const typed = new Set(
    entries
      .filter((entry) => !copies.get(entry.marker?.id ?? "")?.includes(entry) && entry.text && !entry.obsolete)
      .map((entry) => gist(entry.text)),
  );
  const missing = [...rules].flatMap(([id, rule]) =>
    addMissing && rule && (!own.has(id) || moves(id)) && !typed.has(gist(rule.text)) ? [lineOf(rule)] : [],
  );
  if (missing.length === 0) return spliceLines(text, splices);
  const retired = new Set([...retiredBlocks(blocks)].map(({ start }) => start));
  const last = entries.findLast(({ marker, start }) => marker !== null && !retired.has(start));
  const anchor = last ?? blocks.find(({ kind, title }) => kind === "heading" && title === RULES_HEADING);
  if (anchor === undefined)
    return appendBlock(spliceLines(text, splices), [
      ...(text.trim() ? [] : ["# Learnings", ""]),
      `## ${RULES_HEADING}`,
      "",
      ...missing,
    ]);
  const after = blocks.find(({ start }) => start === anchor.start)?.end ?? anchor.end;
  // Text right below a list item would become part of it.
  const gap = lines[after]?.trim() ? [""] : [];
  return spliceLines(text, [
    ...splices,
    { start: after, end: after, lines: [...(last ? [] : [""]), ...missing, ...gap] },
  ]);
}

/**
 * Each rule's lines: one, or one from each side of a git merge. Agents sometimes copy a line with its marker and reword
 * it. So where an id has several lines, one whose text the rule never had is the agent's, and is left out.
 */
export function linesById<T extends Learning>(
  entries: readonly T[],
  ...expectedWords: ((id: string) => string | undefined)[]
): Map<string, T[]> {
  const byId = new Map<string, T[]>();
  for (const entry of entries) {
    const id = entry.marker?.id;
    if (id !== undefined) byId.set(id, [...(byId.get(id) ?? []), entry]);
  }
  for (const [id, lines] of byId) {
    if (lines.length === 1) continue;
    const known = [id, ...expectedWords.map((each) => each(id)), ...lines.map(({ marker }) => marker?.words)];
    const own = lines.filter(({ text }) => text === "" || known.includes(ruleId(text)));
    byId.set(id, own.length > 0 ? own : lines.slice(0, 1));
  }
  return byId;
}

function refreshed(entry: Learning, current: readonly string[], rule: RuleLine): string[] {
  const same =
    !entry.obsolete &&
    (entry.text === rule.text || (rule.text !== "" && hasUndecoded(entry.text))) &&
    entry.skills.join() === rule.skills.join() &&
    (entry.agent ?? null) === agentOf(rule);
  return same ? current.map((line) => line.replace(MARKER, () => writeMarker(rule.marker))) : [lineOf(rule)];
}

/** The agent's name, without the characters that would break its tag. */
function agentOf({ text, agent }: RuleLine): string | null {
  return (text !== "" && agent && oneLine(agent.replace(/[[\]<>]/g, " "))) || null;
}

function lineOf(rule: RuleLine): string {
  const { text, skills, marker } = rule;
  const tags = [...skills.map(writeTag), ...(agentOf(rule) ? [`[AGENT: ${agentOf(rule)}]`] : [])];
  return text === "" ? writeMarker(marker) : ["-", escapeMarkdown(text), ...tags, writeMarker(marker)].join(" ");
}

export const ruleId = remembering((text) => contentId("r", gist(text)));
