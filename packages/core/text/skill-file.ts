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

/** Front matter is only ever read. Edits work on lines, so its bytes can't change by being written back. */
export function readSkillFile(text: string): SkillFile {
  const lines = bareLines(text);
  const garbled = lines.findIndex(hasUndecoded);
  const warnings: Problem[] =
    garbled < 0
      ? []
      : [{ line: garbled + 1, message: "this line has bytes that don't decode. Save the file as UTF-8." }];
  const open = lines.findIndex((line) => line.trim() !== "");
  const close = lines.findIndex((line, index) => index > open && /^(?:---|\.\.\.)\s*$/.test(line));
  if (lines[open]?.trim() !== "---" || close < 0) {
    warnings.push({ line: 1, message: "there is no front matter with a name and a description." });
    return { name: null, description: null, metadata: {}, bodyStart: 0, body: parseMarkdown(text), warnings };
  }
  const source = lines.slice(open + 1, close).join("\n");
  const yaml = parseYaml(source, { prettyErrors: false });
  for (const { pos, message } of yaml.errors.slice(0, 1))
    warnings.push({
      line: open + 1 + lineAt(source, pos[0]),
      message: `the front matter is not valid YAML: ${message}`,
    });
  const fields = FrontMatter.parse(
    yaml.contents && "get" in yaml.contents
      ? { name: yaml.get("name"), description: yaml.get("description"), metadata: scalarsOf(yaml.get("metadata")) }
      : {},
  );
  return { ...fields, bodyStart: close + 1, body: parseMarkdown(text, close + 1), warnings };
}

/** Its plain values and lists of them. Aliases are not followed, since they can expand without bound. */
function scalarsOf(node: unknown): Record<string, unknown> {
  const plain = (value: unknown): unknown => (isScalar(value) ? value.value : undefined);
  const pairs = isMap(node) ? node.items : [];
  return Object.fromEntries(
    pairs.map(({ key, value }) => [plain(key), isSeq(value) ? value.items.map(plain) : plain(value)]),
  );
}
