import type { Problem } from "#core/base";
import { bareLines, hasUndecoded } from "#core/text";

const MOST_WARNINGS = 20;
/** Read as UTF-8, UTF-16 has a NUL beside each letter. PowerShell's `>>` appends it to any file. */
const WIDE_LINE = /^.*?\0.\0.*$|^\0+/gm;

/** Warns of the lines that don't decode, and blanks those in UTF-16, which would join the entry above. */
export function checkDecoding(written: string): { text: string; warnings: Problem[] } {
  if (!hasUndecoded(written) && !written.includes("\0")) return { text: written, warnings: [] };
  const text = written.replace(WIDE_LINE, "");
  const lines = bareLines(text);
  const warnings: Problem[] = [];
  let isInWide = false;
  for (const [index, line] of bareLines(written).entries()) {
    const isWide = line !== (lines[index] ?? "");
    if (isWide && !isInWide)
      warnings.push({ line: index + 1, message: "the text from here is UTF-16, and was not read. Save it as UTF-8." });
    else if (!isWide && hasUndecoded(line)) {
      warnings.push({
        line: index + 1,
        message:
          'this line has bytes that don\'t decode, so its entry was not read. Retype them, or name their code page in darwin.yaml, such as "encoding: windows-1252".',
      });
    }
    isInWide = isWide;
  }
  const more = warnings.splice(MOST_WARNINGS);
  if (more[0]) warnings.push({ line: more[0].line, message: `this and ${more.length - 1} more lines don't decode.` });
  return { text, warnings };
}

/** For each line, whether the heading or lead-in above it has such bytes. It may have said "Don't". */
export function underUndecoded(lines: readonly string[]): boolean[] {
  let isUnder = false;
  return lines.map((line) => {
    if (/^#|^[^-*+\s].*[:：]\W*$/.test(line)) isUnder = hasUndecoded(line) && !line.startsWith("# ");
    return isUnder;
  });
}
