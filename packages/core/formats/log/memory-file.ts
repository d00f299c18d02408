import { bareLines, oneLine, readSkillFile } from "#core/text";

/** Looked for as a line, since a description with a colon in it often makes the YAML invalid. */
const TYPE = /^ {0,4}type: *["']?(feedback|user|project|reference)["']? *$/m;
const LABELLED = /^(?=\*\*[^*\n]{1,30}(?::\*\*|\*\*:)|(?:Why|How to apply):)/m;
const SUBHEADING = /^#{2,6} +([^*:\n]{1,30}):? *$/gm;
const LABEL = /^(?:\*\*)?([^*:\n]+)[*:]{1,3}\s*/;

/** The type of one of Claude Code's memory files. Undefined for any other file. */
export function memoryType(text: string): string | undefined {
  return TYPE.exec(/\s*---[ \t]*$([\s\S]*?)^---/my.exec(text.slice(0, 8000))?.[1] ?? "")?.[1];
}

/** A memory of feedback opens with the rule, and then says why. */
export function readFeedback(text: string): Record<"name" | "rule" | "why", string | null> {
  const { name, description, bodyStart } = readSkillFile(text);
  const body = bareLines(text).slice(bodyStart).join("\n");
  const [lead = "", ...others] = `\n${body.replace(/^\s*# .*/, "").replace(SUBHEADING, "**$1:**")}`.split(LABELLED);
  const under = (label: string): string | undefined =>
    others
      .find((each) => LABEL.exec(each)?.[1]?.toLowerCase() === label)
      ?.replace(LABEL, "")
      .trim();
  const rule = under("rule") || lead.trim() || description;
  // It may limit the rule, as in "only in the integration tests".
  const how = under("how to apply")?.replace(/^\s*[-*] /gm, "");
  return {
    name,
    rule: rule && how ? `${rule} How to apply: ${oneLine(how)}` : rule,
    why: under("why") || (rule === description ? null : description),
  };
}
