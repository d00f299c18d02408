import { stripVTControlCharacters } from "node:util";
import { oneLine } from "#core/text";

export const HEADING = "# ";
export const ITEM = "- ";
export const MAX_TEXT_LENGTH = 500_000;

/** What a reader makes of a file. */
export interface Content {
  /** Only one that the file declares. */
  title?: string | undefined;
  paragraphs: string[];
}

/** One line, without the characters that no reader sees: controls, soft hyphens, direction marks and Unicode tags. */
export function visibleLine(text: string): string {
  return oneLine(
    stripVTControlCharacters(text).replace(
      /[^\P{Cc}\s]|[\u00ad\u200b\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu,
      "",
    ),
  );
}
