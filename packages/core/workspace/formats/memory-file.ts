import { bareLines } from "../../text/lines.js";
import { readSkillFile } from "./skill-file.js";

/** Looked for as a line, since a description with a colon in it often makes the YAML invalid. */
const TYPE = /^ {0,4}type: *["']?(feedback|user|project|reference)["']? *$/m;
const LABELLED = /^(?=\*\*[^*\n]{1,30}(?::\*\*|\*\*:)|(?:Why|How to apply):)/m;
const LABEL = /^(?:\*\*)?([^*:\n]+)[*:]{1,3}\s*/;

/** The type of one of Claude Code's memory files. Undefined for any other file. */
export function memoryType(text: string): string | undefined {
  return TYPE.exec(/\s*---[ \t]*$([\s\S]*?)^---/my.exec(text.slice(0, 8000))?.[1] ?? "")?.[1];
}

/** A memory of feedback opens with the rule, and then says why. */
export function readFeedback(text: string): Record<"name" | "rule" | "why", string | null> {
  const { name, description, bodyStart } = readSkillFile(text);
  const body = bareLines(text).slice(bodyStart).join("\n");
  const [lead = "", ...others] = `\n${body.replace(/^\s*# .*/, "")}`.split(LABELLED);
  const under = (label: string): string | undefined =>
    others
      .find((each) => LABEL.exec(each)?.[1]?.toLowerCase() === label)
      ?.replace(LABEL, "")
      .trim();
  const rule = under("rule") || lead.trim() || description;
  return { name, rule, why: under("why") || (rule === description ? null : description) };
}
