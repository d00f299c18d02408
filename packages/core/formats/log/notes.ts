import type { Problem } from "#core/base";
import { findDate, hasUndecoded, unclearDate, unescapeMarkdown } from "#core/text";
import { isPlaceholder } from "./advice.js";
import type { Draft } from "./draft.js";
import { type Frame, NO_FRAME } from "./frame.js";
import { takeAgent, takeLeadingDate, takeTrailingDate } from "./headline.js";
import { type Label, type Role, tellsFix, tellsLesson, tellsStory } from "./labels.js";
import { type Marker, readTags } from "./marker.js";
import { memoryType, readFeedback } from "./memory-file.js";
import { outlineOf } from "./outline.js";
import { isField, type Part, textOf } from "./parts.js";
import { isBlank, opensWithBlank, saysNothing } from "./phrases.js";
import { isCalledExample } from "./samples.js";
import { underUndecoded } from "./undecoded.js";
import { draftsOf } from "./walk.js";

/** An entry of any log, before it is taken as an error, a learning or a journal's entry. */
export interface Note {
  date: string | null;
  title: string | null;
  id: string | null;
  agent: string | null;
  skills: string[];
  marker: Marker | null;
  frame: Frame;
  fields: (Label & { text: string })[];
  /** The text that has no label. */
  prose: string;
  /** Written as the protocol asks, and so read to the letter. */
  isProtocol: boolean;
  /** False for a list item, a row or a line. */
  hasHeading: boolean;
  /** Its lines as they are in the file. They count from 0 and `end` is exclusive. */
  source: string;
  start: number;
  end: number;
  /** The file's first heading. */
  logTitle: string;
}

export function readNotes<T>(
  text: string,
  kind: "errors" | "learnings" | "journal",
  read: (note: Note) => T,
): { entries: T[]; warnings: Problem[] } {
  const outline = outlineOf(text, kind === "learnings" ? "rules" : "entries");
  const { lines, sections, warnings } = outline;
  const logTitle = sections[1]?.depth === 1 ? sections[1].heading.slice(0, 200) : "";
  const entries: T[] = [];
  const isUnderUndecoded = hasUndecoded(text) ? underUndecoded(lines) : [];
  // What Darwin has added to a memory file is read as in any log.
  const ownStart = sections.find(({ marker }) => marker !== null)?.start ?? lines.length;
  const memory = memoryType(text) === "feedback" ? memoryNote(lines.slice(0, ownStart)) : undefined;
  if (memory && !hasUndecoded(memory.source)) entries.push(read(memory));
  const rest = memory ? sections.filter(({ start }) => start >= ownStart) : sections;
  for (const draft of draftsOf({ ...outline, sections: rest }, kind === "journal")) {
    const note = noteOf(draft, lines, logTitle, warnings);
    const isPlainItem = !note.hasHeading && note.fields.length === 0;
    const isGarbled = hasUndecoded(note.source) || (isPlainItem && isUnderUndecoded[note.start]);
    if (isTemplate(note) || isGarbled) continue;
    if (note.date !== null && note.marker === null && isCalledExample(note.title, lines, note.start)) {
      warnings.push({ line: note.start + 1, message: "this entry is called an example, so it was not read." });
      continue;
    }
    if (kind === "errors" && note.skills.length > 1) {
      warnings.push({
        line: note.start + 1,
        message: `an entry takes one tag; it was filed under "${note.skills[0]}".`,
      });
    }
    entries.push(read(note));
  }
  return { entries, warnings: warnings.sort((a, b) => (a.line ?? 0) - (b.line ?? 0)) };
}

/** The text under the first of these roles that the note has. A label's exact name goes before a near miss. */
export function fieldOf({ fields }: Pick<Note, "fields">, ...roles: readonly Role[]): string | null {
  for (const role of roles) {
    const found = fields.filter((field) => field.role === role && field.text !== "");
    const exact = found.filter((field) => field.exact);
    const [first] = exact.length > 0 ? exact : found;
    if (first) return exact.length > 1 && tellsFix(first) ? exact.map(({ text }) => text).join("\n") : first.text;
  }
  return null;
}

function noteOf(
  { headline, parts, marker, frame = NO_FRAME, start, end }: Draft,
  lines: readonly string[],
  logTitle: string,
  warnings: Problem[],
): Note {
  const hasHeading = parts[0]?.start !== start;
  const has = (role: Role): boolean => parts.some(({ label }) => label?.exact && label.role === role);
  const isPlainPair =
    headline.date !== null && headline.id === null && has("error") && !has("cause") && (has("fix") || has("rule"));
  const isProtocol = marker !== null || has("protocol") || (hasHeading && (headline.skills.length > 0 || isPlainPair));
  const skills = new Set(headline.skills);
  let closingDate = null;
  const fields: Note["fields"] = [];
  const prose: string[] = [];
  for (const part of isProtocol ? withContinuations(parts) : parts) {
    let text = textOf(part);
    if (!hasHeading) {
      const tagged = readTags(text);
      for (const skill of tagged.skills) skills.add(skill);
      text = tagged.rest;
    }
    if (!isProtocol && part.label?.role !== "date") {
      const { date, rest } = takeTrailingDate(text);
      closingDate ??= part.label && !tellsLesson(part.label) && part !== parts.at(-1) ? null : date;
      text = rest;
    }
    // Darwin's own entry must read back as it was written.
    if (marker === null && part.label && tellsFix(part.label) && isPlaceholder(text)) text = "";
    if (isField(part)) fields.push({ ...part.label, text: unescapeMarkdown(text) });
    else if (text !== "") prose.push(hasHeading && part.kind === "item" ? `- ${text}` : text);
  }
  const field = (role: Role): string | null => fieldOf({ fields }, role);
  const stated = findDate(field("date")?.slice(0, 80) ?? "");
  const opening = hasHeading && !isProtocol ? takeLeadingDate(prose[0]?.replace(/^- /, "") ?? "")?.date : null;
  const date = headline.date?.day ? headline.date : (stated ?? opening ?? headline.date ?? closingDate);
  if (date?.day === null) warnings.push(unclearDate(date, start + 1));
  const { agent, rest } = isProtocol
    ? takeAgent(headline.title, marker !== null)
    : { agent: null, rest: headline.title };
  const named = (role: Role, shape: RegExp): string | null => {
    const name = field(role)?.replace(/[`*]/g, "") ?? "";
    return shape.test(name) && !saysNothing(name) ? name : null;
  };
  const skill = named("skill", /^[\w-]{1,64}(?::[\w-]{1,64})*$/);
  return {
    date: date?.day ?? null,
    title: unescapeMarkdown(rest.replace(/\\([)#])$/, "$1")) || field("title"),
    id: headline.id,
    agent: named("agent", /^.{1,60}$/) ?? (agent && unescapeMarkdown(agent)),
    skills: skills.size === 0 && skill ? [skill] : [...skills],
    marker,
    frame,
    fields,
    prose: unescapeMarkdown(prose.join("\n")),
    isProtocol,
    hasHeading,
    source: lines
      .slice(start, end)
      .map((line) => line.trimEnd())
      .join("\n"),
    start,
    end,
    logTitle,
  };
}

function memoryNote(lines: readonly string[]): Note {
  const { name, rule, why } = readFeedback(lines.join("\n"));
  const field = (role: Role, text: string | null): Note["fields"] => (text ? [{ role, exact: true, text }] : []);
  return {
    date: null,
    title: name,
    id: null,
    agent: null,
    skills: [],
    marker: null,
    frame: NO_FRAME,
    fields: [...field("error", why), ...field("rule", rule)],
    prose: "",
    isProtocol: true,
    hasHeading: true,
    source: lines.join("\n"),
    start: 0,
    end: lines.length,
    logTitle: "",
  };
}

/** In the protocol's form, a plain list item goes on with the field above it. */
function withContinuations(parts: readonly Part[]): Part[] {
  const joined: Part[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    const [first = "", ...others] = part.lines;
    if (last?.label && part.kind === "item" && !isField(part) && !/^[^:]{1,30}:\*{0,2} /.test(first))
      last.lines.push([`- ${first}`, ...others].join("\n"));
    else joined.push({ ...part, lines: [...part.lines] });
  }
  return joined;
}

function isTemplate(note: Note): boolean {
  if (note.marker !== null || note.date !== null) return false;
  if (opensWithBlank(fieldOf(note, "date") ?? "")) return true;
  const told = [...note.fields.filter(tellsStory).map(({ text }) => text), ...(note.prose ? [note.prose] : [])];
  return told.length > 0 && told.every((text) => text === "" || isBlank(text));
}
