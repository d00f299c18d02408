import { z } from "zod";
import { InputError } from "#core/base";
import { MAX_DEPTH, parseJson } from "#core/text";
import { readYamlFile } from "./data-file.js";

export type Vars = Record<string, unknown>;

/** The text of a file that the config names. Throws InputError, with the reason, when it can't be read. */
export type ReadBeside = (path: string) => string;

const MAX_COMBINATIONS = 200;
const MAX_RENDERED_LENGTH = 1_000_000;
/** Nested vars can make the work grow exponentially, even if they all render as empty. */
const MAX_FILLED = 10_000;
const MAX_UNCLOSED = 100;
const TAG_ENDS: Readonly<Record<string, string>> = { "{{": "}}", "{#": "#}", "{%": "%}" };

const FILTERS = new Map<string, (value: unknown) => string>([
  ["upper", (value) => asText(value).toUpperCase()],
  ["lower", (value) => asText(value).toLowerCase()],
  ["trim", (value) => asText(value).trim()],
  ["safe", asText],
  ["dump", (value) => JSON.stringify(value) ?? ""],
]);

export function asText(value: unknown): string {
  return typeof value === "object" && value !== null ? JSON.stringify(value) : String(value ?? "");
}

export function valueAt(data: unknown, keys: readonly string[]): unknown {
  return keys.reduce(
    (inner, key) =>
      typeof inner === "object" && inner !== null && Object.hasOwn(inner, key) ? Reflect.get(inner, key) : undefined,
    data,
  );
}

/** A var that is a list of texts stands for one test for each of them. */
export function combinations(vars: Vars): Vars[] {
  let all: Vars[] = [{}];
  for (const [name, value] of Object.entries(vars)) {
    const choices: unknown[] = Array.isArray(value) && typeof value[0] === "string" ? value : [value];
    all = all.flatMap((each) => choices.map((choice) => ({ ...each, [name]: choice })));
    if (all.length > MAX_COMBINATIONS) throw new InputError(`its vars make over ${MAX_COMBINATIONS} combinations`);
  }
  return all;
}

/** A `file://` value's text, or the value itself. */
export function load(value: string, readBeside: ReadBeside): string {
  if (/^(?:package:|exec:|(?:langfuse|portkey|helicone):\/\/)/.test(value))
    throw new InputError(`${value} is code or a service, which Darwin never calls`);
  if (!value.startsWith("file://")) return value;
  if (/\.(?:[cm]?[jt]s|py|rb|sh)(?::[\w.]+)?$/i.test(value))
    throw new InputError(`${value} is code, which Darwin never runs`);
  if (!/\.(?:txt|md|j2)$/i.test(value)) throw new InputError(`${value} is not a .txt, .md or .j2 file`);
  return readBeside(value.slice("file://".length)).replace(/\r\n?/g, "\n").trim();
}

/** The same, but a JSON or YAML file gives what it holds. */
export function loadData(value: string, readBeside: ReadBeside): unknown {
  const name = /^file:\/\/(.*\.(?:json|ya?ml))$/i.exec(value)?.[1];
  return name === undefined ? load(value, readBeside) : readYamlFile(readBeside(name), name, z.json()).value;
}

/**
 * Fills in `{{ name }}`. promptfoo's template engine can run any code, so it isn't used, and whatever else a
 * template asks for throws InputError.
 */
export function render(
  template: string,
  vars: Vars,
  readBeside: ReadBeside,
  within: readonly string[] = [],
  count = { filled: 0 },
): string {
  const tags = /\{%\s*raw\s*%\}(.*?)\{%\s*endraw\s*%\}|\{#.*?#\}|\{\{(.*?)\}\}|\{%.*?%\}/gs;
  refuseManyUnclosed(template);
  let length = template.length;
  return template.replace(tags, (tag: string, raw: string | undefined, expression = "") => {
    if (raw !== undefined || tag.startsWith("{#")) return raw ?? "";
    const [path = "", ...filters] = String(expression)
      .split("|")
      .map((part) => part.trim());
    const keys = path.replace(/\[(\d+)\]/g, ".$1").split(".");
    const isPlain = keys.every((key) => /^[\p{L}\d_]+$/u.test(key)) && filters.every((name) => FILTERS.has(name));
    if (!isPlain) throw new InputError(`${tag} is more than a variable, and Darwin runs no template code`);
    if (within.includes(path)) throw new InputError(`${tag} refers to itself`);
    if (within.length > MAX_DEPTH || ++count.filled > MAX_FILLED)
      throw new InputError("its vars refer to too many others");
    const value = valueAt(vars, keys);
    if (value === undefined) throw new InputError(`${tag} has no value in the test's vars`);
    const filled =
      typeof value === "string" ? render(load(value, readBeside), vars, readBeside, [...within, path], count) : value;
    const text = asText(filters.reduce<unknown>((result, name) => FILTERS.get(name)?.(result), filled));
    length += text.length;
    if (length > MAX_RENDERED_LENGTH) throw new InputError(`it grows past ${MAX_RENDERED_LENGTH} characters`);
    return text;
  });
}

/** Each unclosed tag would be searched to the end of the text, which is quadratic. */
function refuseManyUnclosed(template: string): void {
  for (const [start, end] of Object.entries(TAG_ENDS)) {
    if (template.slice(template.lastIndexOf(end) + 1).split(start).length > MAX_UNCLOSED)
      throw new InputError(`it has too many ${start} with no ${end}`);
  }
}

/** As in promptfoo, a var that a test doesn't set is blank in its prompt. */
export function renderPrompt(template: string, vars: Vars, readBeside: ReadBeside): string {
  const blanks = [...template.matchAll(/\{\{\s*(\w+)\s*\}\}/g)].map(([, name]) => [name, ""]);
  return render(template, { ...Object.fromEntries(blanks), ...vars }, readBeside);
}

const Prompt = z.union([
  z.string(),
  z.object({ raw: z.string() }).transform(({ raw }) => raw),
  z.object({ id: z.string() }).transform(({ id }) => id),
]);
const Chat = z.array(z.object({ role: z.string(), content: z.string() }));

/** A prompt's template, and a description of any part that a case can't hold. */
export function readPrompt(written: unknown, readBeside: ReadBeside): { template: string; lost: string | null } {
  const prompt = Prompt.safeParse(written).data;
  if (prompt === undefined) throw new InputError("it is not text");
  const source = /^[\w./*-]+\.(?:txt|md|j2|jsonl?|ya?ml|[cm]?[jt]s|py)(?::\w+)?$/.test(prompt)
    ? `file://${prompt}`
    : prompt;
  const text = load(source, readBeside);
  const [first = "", ...others] = /^file:.*\.txt$/.test(source)
    ? text.split(/^---$/m).map((part) => part.trim())
    : [text];
  const chat = Chat.safeParse(parseJson(first)).data;
  const template = chat?.findLast(({ role }) => role === "user")?.content ?? first;
  if (chat && chat.length > 1) return { template, lost: "all its messages except the user's last" };
  return { template, lost: others.length > 0 ? "the file's prompts after the first" : null };
}

/** What stands in for a prompt that can't be read. */
export function listVars(vars: Vars, readBeside: ReadBeside): string {
  const entries = Object.entries(vars).map(([name, value]) => [
    name,
    typeof value === "string" ? load(value, readBeside).trim() : asText(value),
  ]);
  return entries.map(([name, text]) => (entries.length === 1 ? text : `${name}: ${text}`)).join("\n");
}
