import { posix } from "node:path";
import type { Model, ModelRequest } from "#core/base";
import { type Case, checksAt, INSTRUCTION_PATHS, isInside, isLog, isPrivate, OUTPUTS_FOLDER } from "#core/formats";
import { bareLines, decode, fillVariables, readSkillFile, shorten } from "#core/text";
import { instructionFiles, type Skill, type Workspace } from "#core/workspace";
import { chatAsText } from "./playback.js";
import type { Variables } from "./variables.js";

/** Some providers refuse an empty system message. */
const NO_SKILL = "You are a helpful assistant.";
const NOT_FOR_READING = /^(?:evals|scripts)\/|^checklist\.json$|^SKILL\.md$|(?:^|\/)LICEN[CS]E[^/]*$/;
const REFERENCE_FOLDER = /^references?\//;
const MAX_CASE_FILE_BYTES = 200_000;
const LONGEST_VALUE = 4000;

export function withValues(values: Record<string, string>, request: string): string {
  const lines = Object.entries(values).map(
    ([name, value]) => `${name}: ${JSON.stringify(shorten(value, LONGEST_VALUE))}`,
  );
  return lines.length === 0 ? request : `The agent was given these values:\n${lines.join("\n")}\n\n${request}`;
}

/** Takes the checks, the cases, the logs and past outputs out of an agent's copy of the project. */
export function withoutAnswers(workspace: Workspace): Map<string, Uint8Array | null> {
  const hidden = [...workspace.files.keys()].filter((path) => checksAt(path) ?? isLog(workspace.kindOf(path)));
  return new Map([OUTPUTS_FOLDER, ...hidden].map((path) => [path, null]));
}

/** The files that go with a skill and its cases. A single call gets them as text, and an agent in its project. */
export class Materials {
  private readonly leftOut: string[] = [];
  private references = "";
  private readonly texts = new Map<string, string | null>();
  private readonly folder: string;

  private constructor(
    private readonly workspace: Workspace,
    private readonly skill: Skill,
    private readonly hasTools: boolean,
    /** The agent loads the version on trial by itself, as its standing instructions. */
    readonly isReadFromFile: boolean,
    readonly variables: Variables,
  ) {
    this.folder = posix.dirname(skill.path);
  }

  static async of(
    workspace: Workspace,
    skill: Skill,
    cases: readonly Case[],
    { hasTools = false, client }: Pick<Model, "hasTools" | "client">,
    variables: Variables,
  ): Promise<Materials> {
    const materials = new Materials(workspace, skill, hasTools, await isLoadedBy(client, workspace, skill), variables);
    if (hasTools) return materials;
    await materials.readReferences();
    for (const path of cases.flatMap((each) => materials.pathsOf(each))) await materials.read(path);
    return materials;
  }

  /** The skill's own files, from its folder. */
  get bundled(): string[] {
    return this.under(this.folder).map((path) => path.slice(this.folder.length + 1));
  }

  /** Why this model can't be given a case, as words that follow the case's name. */
  obstacleTo(each: Case): string | undefined {
    const unfilled = this.variables.obstacleTo(each);
    if (unfilled || this.hasTools) return unfilled;
    const paths = this.pathsOf(each);
    const lacking = paths.find((path) => !this.workspace.files.has(path));
    if (lacking) return `needs ${lacking}, which is not in ${this.folder}`;
    const unread = paths.find((path) => this.texts.get(path) === null);
    if (unread) return `needs ${unread}, which is not text`;
    return Buffer.byteLength(this.userMessage(each)) > MAX_CASE_FILE_BYTES && (paths.length > 0 || each.contents)
      ? `has over ${MAX_CASE_FILE_BYTES / 1000} kB of files`
      : undefined;
  }

  /** Warnings about what the model is not given. */
  omissions(cases: readonly Case[]): string[] {
    const references = `${this.leftOut.join(", ")} did not fit in the sandbox. Raise maxReferenceBytes in darwin.yaml.`;
    return [
      ...(this.leftOut.length > 0 ? [references] : []),
      ...cases.flatMap((each) => {
        const obstacle = this.obstacleTo(each);
        return obstacle ? `case ${each.id} is left out: it ${obstacle}.` : [];
      }),
    ];
  }

  filled(version: string, each: Case): string {
    return fillVariables(version, this.variables.valuesFor(each));
  }

  systemMessage(template: string, each: Case): string {
    const version = this.filled(template, each);
    if (each.recording) {
      const { before, after, hasFrontMatter } = each.recording;
      const body = bareLines(template)
        .slice(hasFrontMatter ? 0 : readSkillFile(template).bodyStart)
        .join("\n");
      return before + this.filled(body.trim(), each) + after;
    }
    if (this.isReadFromFile) return "";
    if (version === "") return NO_SKILL;
    const hasFiles = this.bundled.some((name) => name.startsWith("scripts/") || !NOT_FOR_READING.test(name));
    return version + (this.hasTools && hasFiles ? `\n\nThis skill's files are in ${this.folder}/.` : this.references);
  }

  userMessage(each: Case): string {
    if (each.recording) return chatAsText(each.prompt, each.recording);
    const paths = this.pathsOf(each);
    const prompt = each.prompt + (each.contents ?? []).map(({ path, content }) => quoted(path, content)).join("");
    if (paths.length === 0) return prompt;
    if (this.hasTools) return `${prompt}\n\nThe files for this:\n${paths.map((path) => `- ${path}`).join("\n")}`;
    return prompt + paths.map((path) => this.quoted(path)).join("");
  }

  /** What was asked, for the judge or the editor, neither of which sees the filled skill. */
  taskOf(each: Case, request = each.recording ? this.userMessage(each) : each.prompt): string {
    return withValues(this.variables.valuesFor(each), request);
  }

  /** A question to the judge, but for the check and the output. */
  askedIn(each: Case): { task: string; trace: string | undefined } {
    return { task: this.taskOf(each), trace: this.variables.traceOf(each) };
  }

  /** An agent must read the version on trial. */
  project(version: string, each: Case): ModelRequest["project"] {
    if (!this.hasTools) return undefined;
    const project = withoutAnswers(this.workspace);
    for (const { path, content } of each.contents ?? []) {
      const name = posix.normalize(path.replaceAll("\\", "/"));
      // A case may be a stranger's, and a hidden file can give an agent hooks or permissions.
      const isPlain = isInside(name) && !/(?:^|\/)\./.test(name) && !isPrivate(name) && !this.workspace.kindOf(name);
      if (isPlain && !project.has(name)) project.set(name, Buffer.from(content));
    }
    return project.set(this.skill.path, version === "" ? null : Buffer.from(this.filled(version, each)));
  }

  /** Those that the skill names come first, as an agent would open no others. */
  private async readReferences(): Promise<void> {
    const text = await this.workspace.text(this.skill.path);
    const readable = this.bundled.filter((name) => !NOT_FOR_READING.test(name));
    const named = readable.filter((name) => text.includes(posix.basename(name)));
    for (const name of new Set([...named, ...readable.filter((each) => REFERENCE_FOLDER.test(each))])) {
      const path = `${this.folder}/${name}`;
      if ((await this.read(path)) === null) continue;
      const more = this.references + this.quoted(path);
      if (Buffer.byteLength(more) <= this.workspace.settings.maxReferenceBytes) this.references = more;
      else this.leftOut.push(name);
    }
  }

  private async read(path: string): Promise<string | null> {
    if (!this.texts.has(path)) {
      const { text } = decode(await this.workspace.bytes(path));
      this.texts.set(path, text.includes("\0") || text.startsWith("%PDF-") ? null : text);
    }
    return this.texts.get(path) ?? null;
  }

  /** A case names a file or a folder from the skill's folder, from its evals folder, or from the project's root. */
  private pathsOf({ files = [] }: Case): string[] {
    const paths = files.flatMap((name) => {
      const places = [this.folder, `${this.folder}/evals`, "."].map((from) =>
        posix.join(from, name.replaceAll("\\", "/")).replace(/\/$/, ""),
      );
      const found = places.map((path) => (this.workspace.files.has(path) ? [path] : this.under(path)));
      return found.find((each) => each.length > 0) ?? [name];
    });
    // The version on trial is already in the system message.
    return [...new Set(paths)].filter((path) => path !== this.skill.path);
  }

  private under(folder: string): string[] {
    return [...this.workspace.files.keys()].filter((path) => path.startsWith(`${folder}/`)).sort();
  }

  private quoted(path: string): string {
    return quoted(posix.relative(this.folder, path), this.texts.get(path) ?? "");
  }
}

async function isLoadedBy(client: string | undefined, workspace: Workspace, { path }: Skill): Promise<boolean> {
  if (client === undefined || !INSTRUCTION_PATHS.includes(path)) return false;
  const files = await instructionFiles(workspace, path);
  return files.some((file) => file.path === path && [...file.alwaysReadBy].some((each) => each === client));
}

function quoted(name: string, text: string): string {
  const fence = "`".repeat((text.match(/`{3,}/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), 3));
  return `\n\nFile ${JSON.stringify(name)}:\n${fence}\n${text.trimEnd()}\n${fence}`;
}

const DECLARES_SHELL = /^allowed-tools:.*(?:\n[ \t-].*)*/m;
const RUNS_COMMAND =
  /(?:^[\W\d]{0,8}|[.,:] |\b(?:first|then|and|always) )(?:run|execute)\b[^.\n]{0,40}(?:`[^`\n]+`|:\s*```)|^ *```(?:ba|z)?sh\b/im;
const REACHES_FOR_TOOL = new RegExp(
  [
    String.raw`<(?:tool_call|tool_use|function_calls|invoke)\b`,
    String.raw`\bI (?:do not|don['’]t) have (?:direct )?(?:access to|the ability to (?:run|read|open|access))`,
    String.raw`\bI(?: can(?:not|['’]t)| am unable to|['’]m (?:unable|not able) to) (?:directly )?(?:access|run|execute|browse|open)\b`,
  ].join("|"),
  "i",
);

/** Why a skill can't do its job in a single call, by its own text, as words that follow "It". */
export function toolNeedOf(text: string, bundled: readonly string[], hasCases: boolean): string | undefined {
  const { body, bodyStart } = readSkillFile(text);
  const instructions = body.lines.slice(bodyStart).join("\n");
  const script = bundled.find((name) => name.startsWith("scripts/") && instructions.includes(name));
  if (script) return `runs ${script}`;
  // A person's cases may hold a command's output, unless the skill declares that it fetches that itself.
  const allowed = DECLARES_SHELL.exec(body.lines.slice(0, bodyStart).join("\n"))?.[0] ?? "";
  return (!hasCases || /\bbash\b/i.test(allowed)) && RUNS_COMMAND.test(instructions)
    ? "runs shell commands"
    : undefined;
}

/** Why it seems to need tools, judging by its replies. A model that makes up a tool's output gives no sign. */
export function toolNeedIn(replies: readonly string[]): string | undefined {
  const reaching = replies.filter((reply) => REACHES_FOR_TOOL.test(reply)).length;
  return reaching * 2 > replies.length ? `asked for a tool in ${reaching} of ${replies.length} replies` : undefined;
}

export function howToGiveTools(skill: string, need: string): string {
  return `It ${need}, and this model has no tools. Run it through your own agent, with DARWIN_MODEL="command:claude -p" or the like, in a folder that isn't logged in to a team. Or, if its cases hold all that it needs, list ${skill} under withoutTools in darwin.yaml.`;
}
