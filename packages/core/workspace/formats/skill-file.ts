import { parseDocument } from "yaml";
import { z } from "zod";
import type { Problem } from "../../errors.js";
import { bareLines, lineAt } from "../../text/lines.js";
import { type MarkdownDocument, parseMarkdown } from "../../text/markdown.js";

const optionalText = z.string().nullable().catch(null);
const FrontMatter = z
  .object({ name: optionalText, description: optionalText })
  .catch({ name: null, description: null });

export interface SkillFile extends z.infer<typeof FrontMatter> {
  /** The first line after the front matter, counted from 0. */
  bodyStart: number;
  body: MarkdownDocument;
  warnings: Problem[];
}

/** Front matter is only ever read. Edits work on lines, so its bytes can't change by being written back. */
export function readSkillFile(text: string): SkillFile {
  const lines = bareLines(text);
  const open = lines.findIndex((line) => line.trim() !== "");
  const close = lines.findIndex((line, index) => index > open && /^(?:---|\.\.\.)\s*$/.test(line));
  if (lines[open]?.trim() !== "---" || close < 0) {
    const warnings = [{ line: 1, message: "there is no front matter with a name and a description." }];
    return { name: null, description: null, bodyStart: 0, body: parseMarkdown(text), warnings };
  }
  const source = lines.slice(open + 1, close).join("\n");
  const yaml = parseDocument(source, { prettyErrors: false });
  const warnings = yaml.errors.slice(0, 1).map(({ pos, message }) => ({
    line: open + 1 + lineAt(source, pos[0]),
    message: `the front matter is not valid YAML: ${message}`,
  }));
  const fields = FrontMatter.parse(
    yaml.contents && "get" in yaml.contents ? { name: yaml.get("name"), description: yaml.get("description") } : {},
  );
  return { ...fields, bodyStart: close + 1, body: parseMarkdown(text, close + 1), warnings };
}
