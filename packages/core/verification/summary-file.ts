import { isUntouched, withChecksum } from "#core/formats";
import { writeMarker } from "#core/formats/log";
import { appendBlock, bareLines, type Splice, spliceLines } from "#core/text";

const [START, END] = [writeMarker({ id: "verification" }), writeMarker({ id: "verification-end" })];
const SUMMARY_LINE = /^(?:$|\||### Verification Summary$|\*\*[A-Z][\w ]+\*\*: [\d–]|<!-- darwin v\d+ source=summary )/;

/** Puts the summary into DARWIN_REPORT.md in place of those that are there, and leaves the rest of the file alone. */
export function withSummary(report: string, summary: readonly string[]): string {
  const lines = [START, ...withChecksum(["", ...summary, ""], "summary"), END];
  const [first, ...others] = summariesIn(bareLines(report));
  if (first) return spliceLines(report, [{ ...first, lines }, ...others.map((each) => ({ ...each, lines: [] }))]);
  return appendBlock(report, [...(report.trim() ? [] : ["# Darwin report", ""]), ...lines]);
}

/** Whether the report has one summary, as Darwin wrote it. */
export function hasWholeSummary(report: string): boolean {
  const [only, ...others] = summariesIn(bareLines(report));
  return only !== undefined && others.length === 0 && isUntouched(only.lines.slice(1, -1).join("\n"));
}

/** A merge in git can leave two, and the second without its opening lines. */
function summariesIn(lines: readonly string[]): Splice[] {
  const found: Splice[] = [];
  for (const [last, line] of lines.entries()) {
    if (line !== END) continue;
    const from = found.at(-1)?.end ?? 0;
    let start = lines.lastIndexOf(START, last);
    if (start < 0) continue;
    if (start < from) start = lines.findLastIndex((each, index) => index < last && !SUMMARY_LINE.test(each)) + 1;
    found.push({ start, end: last + 1, lines: lines.slice(start, last + 1) });
  }
  return found;
}
