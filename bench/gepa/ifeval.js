// IFEval is by Jeffrey Zhou and others (arXiv:2311.07911), under Apache 2.0. Its cases are read from the user's own copy.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";

/** A short request is quick to read, and seldom needs a long reply. */
const LONGEST_PROMPT = 200;

const Row = z.object({
  prompt: z.string(),
  instruction_id_list: z.array(z.string()),
  kwargs: z.array(z.record(z.string(), z.unknown())),
});

/** Darwin's patterns take no flags. @param {string} text */
const inAnyCase = (text) =>
  text
    .replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")
    .replace(/[a-z]/gi, (each) => `[${each.toUpperCase()}${each.toLowerCase()}]`);

const POSTSCRIPTS = { "P.S.": String.raw`[Pp]\.\s?[Ss]\.`, "P.P.S": String.raw`[Pp]\.\s?[Pp]\.\s?[Ss]` };

/** The kinds of instruction that a short reply can meet, and that one assertion decides as IFEval's strict check does. */
const ASSERTIONS = {
  "punctuation:no_comma": () => ({ check: "Is it free of commas?", type: "not-contains", value: "," }),
  "keywords:existence": ({ keywords }) => ({
    check: "Does it have the keywords that were asked for?",
    type: "icontains-all",
    value: keywords,
  }),
  "keywords:forbidden_words": ({ forbidden_words: words }) => ({
    check: `Is it free of the forbidden words (${words.join(", ")})?`,
    type: "not-regex",
    value: String.raw`\b(?:${words.map(inAnyCase).join("|")})\b`,
  }),
  "detectable_format:title": () => ({
    check: "Does it have a title in double angular brackets?",
    type: "regex",
    value: String.raw`<<[^\n]*[^\s<>][^\n]*>>`,
  }),
  "detectable_format:constrained_response": () => ({
    check: "Does it give one of the allowed answers?",
    type: "contains-any",
    value: ["yes", "no", "maybe"].map((answer) => `My answer is ${answer}.`),
  }),
  "detectable_content:postscript": ({ postscript_marker: marker }) => ({
    check: `Does it have a postscript that starts with ${marker}?`,
    type: "regex",
    value: POSTSCRIPTS[marker],
  }),
  "startend:end_checker": ({ end_phrase: phrase }) => ({
    check: `Does it end with "${phrase.trim()}"?`,
    type: "regex",
    value: String.raw`${inAnyCase(phrase.trim())}"*\s*$`,
  }),
  "startend:quotation": () => ({
    check: "Is all of it inside double quotation marks?",
    type: "regex",
    value: String.raw`^\s*"[\s\S]*"\s*$`,
  }),
};

/**
 * The short cases whose every instruction has an assertion.
 * @param {string} folder Holds input_data.jsonl.
 * @returns {import("./tasks.js").Case[]}
 */
export function readIfeval(folder) {
  const lines = readFileSync(join(folder, "input_data.jsonl"), "utf8").trim().split("\n");
  return lines
    .map((line) => Row.parse(JSON.parse(line)))
    .filter(({ prompt }) => prompt.length <= LONGEST_PROMPT)
    .filter(({ instruction_id_list: kinds }) => kinds.every((kind) => Object.hasOwn(ASSERTIONS, kind)))
    .map(({ prompt, instruction_id_list: kinds, kwargs }) => ({
      prompt,
      assertions: kinds.map((kind, index) => ({ id: kind.split(":")[1], ...ASSERTIONS[kind](kwargs[index]) })),
    }));
}
