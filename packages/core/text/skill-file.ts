import { isMap, isScalar, isSeq } from "yaml";
import { z } from "zod";
import type { Problem } from "#core/base";
import { hasUndecoded } from "./encoding.js";
import { bareLines, lineAt } from "./lines.js";
import { type MarkdownDocument, parseMarkdown } from "./markdown.js";
import { parseYaml } from "./yaml.js";

const optionalText = z.string().nullable().catch(null);
const FrontMatter = z
  .object({ name: optionalText, description: optionalText, metadata: z.record(z.string(), z.unknown()).catch({}) })
  .catch({ name: null, description: null, metadata: {} });

export interface SkillFile extends z.infer<typeof FrontMatter> {
  /** The first line after the front matter, counted from 0. */
  bodyStart: number;
  body: MarkdownDocument;
  warnings: Problem[];
}

/** The lines between the `---` marks that a file opens with. They count from 0, and `end` is the closing mark. */
export function findFrontMatter(lines: readonly string[]): { start: number; end: number } | undefined {
  const open = lines.findIndex((line) => line.trim() !== "");
  if (lines[open]?.trim() !== "---") return undefined;
  const end = lines.findIndex((line, index) => index > open && /^(?:---|\.\.\.)\s*$/.test(line));
  return end < 0 ? undefined : { start: open + 1, end };
}

/** A file's front matter as it is written, for where it may not be valid YAML. Empty if there is none. */
export function frontMatterText(text: string): string {
  const lines = bareLines(text);
  const { start = 0, end = 0 } = findFrontMatter(lines) ?? {};
  return lines.slice(start, end).join("\n");
}

/** Front matter is only ever read. Edits work on lines, so its bytes can't change by being written back. */
export function readSkillFile(text: string): SkillFile {
  const lines = bareLines(text);
  const garbled = lines.findIndex(hasUndecoded);
  const warnings: Problem[] =
    garbled < 0
      ? []
      : [{ line: garbled + 1, message: "this line has bytes that don't decode. Save the file as UTF-8." }];
  const found = findFrontMatter(lines);
  if (!found) {
    warnings.push({ line: 1, message: "there is no front matter with a name and a description." });
    return { name: null, description: null, metadata: {}, bodyStart: 0, body: parseMarkdown(text), warnings };
  }
  const source = lines.slice(found.start, found.end).join("\n");
  const yaml = parseYaml(source, { prettyErrors: false });
  for (const { pos, message } of yaml.errors.slice(0, 1))
    warnings.push({
      line: found.start + lineAt(source, pos[0]),
      message: `the front matter is not valid YAML: ${message}`,
    });
  const fields = FrontMatter.parse(
    isMap(yaml.contents)
      ? { name: yaml.get("name"), description: yaml.get("description"), metadata: scalarsOf(yaml.get("metadata")) }
      : {},
  );
  return { ...fields, bodyStart: found.end + 1, body: parseMarkdown(text, found.end + 1), warnings };
}

/** Its plain values and lists of them. Aliases are not followed, since they can expand without bound. */
function scalarsOf(node: unknown): Record<string, unknown> {
  const plain = (value: unknown): unknown => (isScalar(value) ? value.value : undefined);
  const pairs = isMap(node) ? node.items : [];
  return Object.fromEntries(
    pairs.map(({ key, value }) => [plain(key), isSeq(value) ? value.items.map(plain) : plain(value)]),
  );
}
