import { InputError } from "../errors.js";

/** A file's text, and the way back to bytes. Encoding the same text gives the same bytes. */
export interface DecodedFile {
  text: string;
  encode(text: string): Uint8Array;
}

// Bytes 0x80 to 0x9F. Node's own decoder reads these as Latin-1 in some releases, and has no encoder.
const WINDOWS_1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

/** Reads UTF-8 or UTF-16, with or without a byte order mark, and anything else as Windows-1252. */
export function decode(content: Uint8Array = new Uint8Array()): DecodedFile {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.byteLength);
  const order = utf16Order(bytes);
  if (order === "little") return keepingMark(bytes.toString("utf16le"), (text) => Buffer.from(text, "utf16le"));
  if (order === "big") {
    return keepingMark(Buffer.from(bytes).swap16().toString("utf16le"), (text) =>
      Buffer.from(text, "utf16le").swap16(),
    );
  }
  const utf8 = bytes.toString("utf8");
  if (Buffer.from(utf8).equals(bytes)) return keepingMark(utf8, (text) => Buffer.from(text));
  const text = bytes
    .toString("latin1")
    .replace(/[\x80-\x9f]/g, (char) => WINDOWS_1252.charAt(char.charCodeAt(0) - 0x80));
  return { text, encode: toWindows1252 };
}

/** The text of a file that a user pointed at, which may turn out not to be text. */
export function decodeText(content: Uint8Array, path: string): string {
  const { text } = decode(content);
  if (text.includes("\0")) throw new InputError(`${path}: this is not a text file.`);
  return text;
}

/** For JSON. Windows-1252 lacks most characters, and its stand-ins would change what an assertion asks, so then UTF-8. */
export function encodeExactly(file: DecodedFile, text: string): Uint8Array {
  const encoded = file.encode(text);
  return decode(encoded).text === text ? encoded : Buffer.from(text);
}

export function utf16Order(bytes: Buffer): "little" | "big" | null {
  if (bytes.length < 2 || bytes.length % 2 === 1) return null;
  const first = bytes.readUInt16BE();
  if (first === 0xfffe || (bytes[0] !== 0 && bytes[1] === 0)) return "little";
  return first === 0xfeff || (bytes[0] === 0 && bytes[1] !== 0) ? "big" : null;
}

function keepingMark(text: string, encode: (text: string) => Uint8Array): DecodedFile {
  return text.startsWith("\ufeff")
    ? { text: text.slice(1), encode: (next) => encode(`\ufeff${next}`) }
    : { text, encode };
}

/** A character that the encoding lacks becomes a Markdown character reference. */
function toWindows1252(text: string): Uint8Array {
  const latin1 = text.replace(/[\u0100-\u{10ffff}]/gu, (char) => {
    const index = WINDOWS_1252.indexOf(char);
    return index < 0 ? `&#${char.codePointAt(0)};` : String.fromCharCode(0x80 + index);
  });
  return Buffer.from(latin1, "latin1");
}
