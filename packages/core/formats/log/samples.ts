import { readLabelledLine, tellsError, tellsFix } from "./labels.js";
import { LIST_MARK, type Part } from "./parts.js";
import { bare, opensWithBlank, whole } from "./phrases.js";

const EXAMPLE = whole("(?:for |an )?(?:example|sample)(?: entry)?, beispiel, exemple, ejemplo, exemplo, пример, 示例");

/** Whether a part's fenced or indented code shows how to write an entry of a log. */
export function showsForm(part: Part): boolean {
  const code = codeOf(part);
  const labels = code.flatMap((line) => readLabelledLine(line)?.label ?? []);
  return labels.some(tellsFix) && (labels.some(tellsError) || code.some(opensWithBlank));
}

/** Whether its code has a blank for a date or a title. With no labels, it may be the form of something else. */
export function showsBlanks(part: Part): boolean {
  return codeOf(part).some(opensWithBlank);
}

function codeOf({ kind, lines }: Part): string[] {
  const fence = kind === "code" ? 0 : lines.findIndex((line) => /^\s*(?:```|~~~)/.test(line));
  if (fence < 0) return [];
  return lines.slice(fence, fence + 40).map((line) => line.trim().replace(/^#+ /, "").replace(LIST_MARK, ""));
}

/** Whether an entry is called an example, in its own title or by the line above it. */
export function isCalledExample(title: string | null, lines: readonly string[], start: number): boolean {
  const above = lines.slice(Math.max(0, start - 3), start).findLast((line) => line.trim() !== "");
  const remark = /[([]([^()[\]]{1,20})[)\]]$/.exec(title ?? "")?.[1];
  return [above, title?.split(":")[0], remark].some((words) => words && EXAMPLE.test(bare(words)));
}
