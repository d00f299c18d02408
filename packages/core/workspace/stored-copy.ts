import { decode } from "../text/encoding.js";
import { splitLines } from "../text/lines.js";
import { redact } from "../text/redact.js";
import { traceLines } from "./hunks.js";
import { type FileKind, isLog } from "./layout.js";

/**
 * A file as the store holds it. Logs are redacted. Skills and checks must come back byte for byte, so they are
 * stored as they are and redacted when they are shown or sent to a model.
 */
export function toStoredCopy(content: Uint8Array, kind: FileKind | undefined): Uint8Array {
  if (!isLog(kind)) return content;
  const file = decode(content);
  return file.encode(redact(file.text));
}

/** The stored copy as it goes back over `original`: lines that were only redacted stay as the person typed them. */
export function fromStoredCopy(
  stored: Uint8Array,
  original: Uint8Array | undefined,
  kind: FileKind | undefined,
): Uint8Array {
  if (!isLog(kind) || original === undefined) return stored;
  const file = decode(original);
  const redacted = redact(file.text);
  if (redacted === file.text) return stored;
  const { text } = decode(stored);
  if (text.startsWith(redacted)) return file.encode(file.text + text.slice(redacted.length));
  const [typed, lines] = [splitLines(file.text), splitLines(text)];
  for (const [from, to] of traceLines(splitLines(redacted), lines).entries()) {
    if (to !== undefined) lines[to] = typed[from] ?? "";
  }
  return file.encode(lines.join(""));
}
