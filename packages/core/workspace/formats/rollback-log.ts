import { spliceLines } from "../../text/lines.js";
import { appendBlock, parseMarkdown, sectionEnd, tableHead, tableRow } from "../../text/markdown.js";
import { writeMarker } from "./marker.js";

const COLUMNS = ["Date", "Original Action", "Reason", "Rollback Method", "EFS Before", "EFS After"];
const UNMEASURED = "–";

export interface RollbackRow {
  id: string;
  date: string;
  action: string;
  reason: string;
  method: string;
}

/** Adds a row to the Rollback Log table of ECOSYSTEM.md, making the table if there is none. */
export function appendRollback(text: string, { id, date, action, reason, method }: RollbackRow): string {
  const marker = writeMarker({ id, source: "rollback" });
  if (text.includes(marker)) return text;
  const row = tableRow([date, action, reason, method, UNMEASURED, UNMEASURED]).replace(/ \|$/, () => ` ${marker} |`);
  const document = parseMarkdown(text);
  const heading = document.blocks.find(({ kind, title }) => kind === "heading" && /rollback log/i.test(title));
  if (heading === undefined) {
    return appendBlock(text, [
      ...(text.trim() ? [] : ["# Ecosystem", ""]),
      "### Rollback Log",
      "",
      ...tableHead(COLUMNS),
      row,
    ]);
  }
  const end = sectionEnd(document, heading);
  const table = document.blocks.find(({ kind, start }) => kind === "table" && start > heading.start && start < end);
  const at = (table ?? heading).end;
  return spliceLines(text, [{ start: at, end: at, lines: table ? [row] : ["", ...tableHead(COLUMNS), row, ""] }]);
}
