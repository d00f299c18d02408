import { type ReactNode, useState } from "react";

const SHOWN = { characters: 1200, lines: 16 };
const UNPRINTABLE = /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu;

/** Spells out the characters that would hide or reorder text, so that a command reads as it ran. */
export function spelledOut(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(UNPRINTABLE, (character) => `‹U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`);
}

/** Anyone's words, never read as markup. A long text opens with its start. */
export function RawText({ text, isCode = false }: { text: string; isCode?: boolean }): ReactNode {
  const [isWhole, setWhole] = useState(false);
  const start = text
    .slice(0, SHOWN.characters)
    .replace(/[\ud800-\udbff]$/, "")
    .split("\n", SHOWN.lines)
    .join("\n");
  const isLong = start.length < text.trimEnd().length;
  const Tag = isCode ? "pre" : "p";
  return (
    <>
      <Tag className="raw">{isLong && !isWhole ? `${spelledOut(start)}…` : spelledOut(text)}</Tag>
      {isLong && (
        <button type="button" className="small unfold" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
          {isWhole ? "Show less" : `Show all ${text.length.toLocaleString()} characters`}
        </button>
      )}
    </>
  );
}
