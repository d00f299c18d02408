import { type FileKind, isLog } from "#core/formats";
import { MARKER } from "#core/formats/log";
import { decode, fromCodePage, redact, splitLines, toCodePage } from "#core/text";
import { traceLines } from "./hunks.js";

/**
 * A file as the store holds it. Logs, and files that are only read, are redacted and taken out of their code page. Skills
 * and checks must come back byte for byte, so they are stored as they are and redacted when shown or sent to a model.
 */
export function toStoredCopy(content: Uint8Array, kind: FileKind | undefined, codePage?: string): Uint8Array {
  if (!isLog(kind) && kind !== "read-only") return content;
  const file = decode(fromCodePage(content, codePage));
  return file.encode(redact(file.text));
}

/** The stored copy as it goes back over `original`: lines that were only redacted stay as the person typed them. */
export function fromStoredCopy(
  stored: Uint8Array,
  original: Uint8Array | undefined,
  kind: FileKind | undefined,
  codePage: string | undefined,
): Uint8Array {
  if (!isLog(kind) || original === undefined) return stored;
  return toCodePage(withSecrets(stored, fromCodePage(original, codePage)), original, codePage);
}

function withSecrets(stored: Uint8Array, original: Uint8Array): Uint8Array {
  const file = decode(original);
  const redacted = redact(file.text);
  if (redacted === file.text) return stored;
  const { text } = decode(stored);
  if (text.startsWith(redacted)) return file.encode(file.text + text.slice(redacted.length), stored);
  const [typed, hidden, lines] = [splitLines(file.text), splitLines(redacted), splitLines(text)];
  const places = traceLines(hidden, lines);
  for (const [from, line] of typed.entries()) {
    const to = places[from];
    if (to !== undefined) lines[to] = line;
    else if (MARKER.test(line)) {
      // Darwin brought the line's marker up to date, and the words before it are still the person's.
      const [words = "", hiddenWords = ""] = [line, hidden[from]].map((each) => each?.split(MARKER)[0]);
      const index = lines.findIndex((each) => each.split(MARKER)[0] === hiddenWords);
      if (index >= 0) lines[index] = words + lines[index]?.slice(hiddenWords.length);
    }
  }
  return file.encode(lines.join(""), stored);
}
