import { type Block, oneLine, RETIRED } from "#core/text";
import { isRetiredTitle, RULES_HEADING } from "./frame.js";
import { fieldOf, type Note } from "./notes.js";

const MARKED_RETIRED = new RegExp(
  String.raw`[[(]${RETIRED}(?:[\]):,]| by | \d)|^[-*+#\d. ]{0,8}(?:~~|${RETIRED}\*{0,2}:)`,
  "i",
);
const RETIRED_STATUS = new RegExp(String.raw`^\W{0,4}${RETIRED}`, "i");

/** Whether a person's entry is marked as no longer holding. */
export function isObsolete(note: Note): boolean {
  const [firstLine = ""] = note.source.split("\n", 1);
  return (
    note.frame.retired ||
    MARKED_RETIRED.test(firstLine) ||
    note.title?.startsWith("~~") ||
    RETIRED_STATUS.test(fieldOf(note, "status") ?? "")
  );
}

// A code span is matched so that a tag inside it is passed over.
const TAG = new RegExp(
  String.raw`(\x60[^\x60]{1,400}\x60)|\*{0,2}(?<!\\)\[${RETIRED}(?:[:, ][^[\]]{0,200})?\](?!\()\*{0,2}:?`,
  "gi",
);
// "~~Always~~ Never sign it" is an edit. A remark may follow a rule that is struck out whole.
const STRUCK = /^~~(?!~)(?:[-*+] )?((?:(?!~~).)+)~~(?:(?<=[.!?。] ?~~)|(?=\.?$| ?[(—–[<]| -))/;

/** Splits a person's marks off one of Darwin's lines. Darwin escapes any that are among a rule's own words. */
export function takeRetirement(written: string): { words: string; isRetired: boolean } {
  const untagged = written.replace(TAG, (_, code: string | undefined) => code ?? "");
  const rest = untagged === written ? written : oneLine(untagged);
  const struck = STRUCK.exec(rest)?.[1]?.trim();
  return { words: struck ?? rest, isRetired: struck !== undefined || untagged !== written };
}

/** The blocks under a heading such as "Retired rules". */
export function retiredBlocks(blocks: readonly Block[]): Set<Block> {
  const retired = new Set<Block>();
  let depth: number | null = null;
  for (const block of blocks) {
    if (block.kind === "heading") {
      if (depth !== null && (block.depth <= depth || block.title === RULES_HEADING)) depth = null;
      if (depth === null && isRetiredTitle(block.title)) depth = block.depth;
    } else if (depth !== null) retired.add(block);
  }
  return retired;
}
