import { posix } from "node:path";
import type { Message, Model, ModelRequest, Tool, ToolUse } from "#core/base";
import { logPaths } from "#core/formats";
import { bareLines, gist, shorten } from "#core/text";
import { type Step, startsTurn, type ToolCall, typedIn } from "#core/traces";
import { actionOf, beforeAddedBlocks, stepOfCall } from "#core/traces/readers";
import { instructionFiles, type Workspace } from "#core/workspace";
import { MEMORY_FILE, type Moment, quotesOf, turnStart } from "./moments.js";
import { otherUse, type Toolset, toolOf, toolsetOf } from "./tools.js";

/** In characters. The whole is about 3,000 tokens. */
const LONGEST = { history: 12_000, prompt: 4000, reply: 1000, command: 1500, added: 600 };
const EDITS_OF_A_CALL = 3;
const OTHER_TOOLS = 8;
/** A shorter line may match one of the instructions by chance. */
const SHORTEST_COPY = 20;

const CALLS_DARWIN = /(?:^|: |__|[;&|] *)darwin(?:[ _]|$)/m;
/** Their results are a person's answers. */
const ASKS_PERSON = /^(?:AskUserQuestion|request_user_input|ask_user)$/;

/**
 * Tells what a context must not hold: the rule, and instructions other than those on trial. The rule in other words may
 * get through. Both versions then see it, which makes it harder to prove, not easier.
 */
export class Secrecy {
  private constructor(
    private readonly files: readonly string[],
    private readonly instructions: string,
    private readonly said: readonly string[],
  ) {}

  static async of(workspace: Workspace, versions: readonly Version[], said: readonly string[]): Promise<Secrecy> {
    const files = await instructionFiles(workspace);
    const logs = [...logPaths("errors", workspace.settings), ...logPaths("learnings", workspace.settings)];
    return new Secrecy(
      [...files.map(({ path }) => path), ...logs.map((path) => posix.basename(path))],
      gist([...files.map(({ text }) => text), ...versions.map((version) => version(null))].join("\n")),
      quotesOf(said),
    );
  }

  namesMemory(text: string): boolean {
    return MEMORY_FILE.test(text) || this.files.some((path) => text.includes(path));
  }

  isIn(text: string): boolean {
    return this.namesMemory(text) || this.said.some((each) => gist(text).includes(each));
  }

  /** The text without the lines that name such a file, or repeat a line of one. */
  cleaned(text: string): string {
    const isSecret = (line: string): boolean => {
      // A tool puts a number or a path before a line, and a trace may have cut its end.
      const own = gist(line.replace(/^\s*(?:\S*:)?\d+[→:\t]|…$/g, ""));
      const isCopy = own.length >= SHORTEST_COPY && this.instructions.includes(own);
      return isCopy || this.isIn(line);
    };
    return bareLines(text)
      .filter((line) => !isSecret(line))
      .join("\n");
  }
}

/** One version of the instructions, as a client reads them. */
export type Version = (client: string | null) => string;

/** What the model is sent at a moment, with one version of the instructions. An agent's CLI has its own tools and folder. */
export function requestAt(
  moment: Moment,
  version: Version,
  { replays }: Pick<Model, "replays">,
  secrecy: Secrecy,
): Required<Pick<ModelRequest, "system" | "user" | "replay">> {
  const toolset = toolsetOf(typeof replays === "string" ? replays : moment.trace.client);
  const earlier = moment.trace.steps.slice(0, moment.step);
  // What the agent said just before came in one reply with the step, and may give it away.
  const steps = earlier.slice(0, earlier.findLastIndex((each) => each.type === "tool" || isTyped(each)) + 1);
  const start = turnStart(steps);
  const messages = (from: number, to?: number): Message[] =>
    steps.slice(from, to).flatMap((step) => messagesOf(step, toolset, secrecy));
  const [first, ...history] = fitted(messages(0, start), messages(start));
  while (history.at(-1)?.role === "assistant") history.pop();
  const { root, folder, branch } = placeOf(moment);
  const system = [
    "You are a coding agent at work in a person's project. Take the next step of their request: call a tool, or reply if the work is done.",
    "Earlier results and edits are shown cut short, but you have seen them whole. Paths are from the project's root.",
    replays === true &&
      root &&
      `The root is ${root}${folder && folder !== root ? `, and the shell is in ${folder}` : ""}.`,
    branch && `The git branch is ${branch}.`,
  ];
  return {
    system: [system.filter(Boolean).join(" "), version(moment.trace.client)].filter(Boolean).join("\n\n"),
    user: first?.role === "user" ? first.text : "",
    replay: { tools: toolsFor(moment, toolset, history), history },
  };
}

/** The model's answer as steps of the moment's trace. No call was run, and each is taken to succeed. */
export function stepsOf(moment: Moment, { reply, calls }: { reply: string; calls: readonly ToolUse[] }): Step[] {
  const { branch, ...place } = placeOf(moment);
  if (calls.length === 0) return [{ type: "assistant", text: reply, at: null }];
  return calls.map(({ name, input }) => ({ ...stepOfCall(name, actionOf(name, input), place), outcome: "ok", branch }));
}

function placeOf({ trace, step }: Moment): Record<"root" | "folder" | "branch", string | undefined> {
  const callsIn = (steps: readonly Step[]): ToolCall[] => steps.filter((each) => each.type === "tool");
  const [sofar, all] = [callsIn(trace.steps.slice(0, step + 1)), callsIn(trace.steps)];
  const root = all.find((call) => call.root !== undefined)?.root;
  const folder = sofar.findLast((call) => call.folder !== undefined)?.folder ?? root;
  return { root, folder, branch: (sofar.at(-1) ?? all[0])?.branch };
}

function isTyped(step: Step): boolean {
  return startsTurn(step) || typedIn(step) !== undefined;
}

function messagesOf(step: Step, toolset: Toolset, secrecy: Secrecy): Message[] {
  if (step.type === "tool") return callMessages(step, toolset, secrecy);
  if (step.type === "assistant") {
    const text = shorten(secrecy.cleaned(step.text), LONGEST.reply);
    return text.trim() === "" ? [] : [{ role: "assistant", text }];
  }
  // What the client put in is left out: it holds the instructions of that day.
  const command = step.type === "context" && step.skill !== undefined ? `/${step.skill} ` : "";
  return isTyped(step) ? [{ role: "user", text: shorten(command + (typedIn(step) ?? ""), LONGEST.prompt).trim() }] : [];
}

function callMessages(step: ToolCall, toolset: Toolset, secrecy: Secrecy): Message[] {
  const { command, edits = [], outcome } = step;
  const input = `${step.text}\n${command ?? ""}`;
  const isTelling = ASKS_PERSON.test(step.name) || CALLS_DARWIN.test(input) || secrecy.isIn(input);
  if (step.skill !== undefined || isTelling) return [];
  const isWhole = /write|create/i.test(step.name);
  const changes = edits
    .slice(0, EDITS_OF_A_CALL)
    .map(({ path, added }) => toolset.edit({ path, added: shorten(secrecy.cleaned(added), LONGEST.added) }, isWhole));
  const others = command === undefined ? otherUse(step) : toolset.run(shorten(command, LONGEST.command));
  // A refusal's reason may be a person's words, or a guard's.
  const shown = beforeAddedBlocks(step.result);
  const mayBeInstructions = secrecy.namesMemory(shown) || input.includes("*.md");
  const result = outcome === "refused" ? "The call was refused." : mayBeInstructions ? "" : secrecy.cleaned(shown);
  const isError = outcome === "failed" || outcome === "refused";
  return (changes.length > 0 ? changes : [others]).map((call) => ({ role: "tool", call, result, isError }));
}

/** The turn's prompt always stays. After it come the latest steps, and before it whole earlier turns while there is room. */
function fitted(earlier: readonly Message[], [prompt, ...rest]: readonly Message[]): Message[] {
  let room = LONGEST.history;
  const latest = (messages: readonly Message[]): Message[] => {
    const first = messages.findLastIndex((each) => {
      room -= JSON.stringify(each).length;
      return room < 0;
    });
    return messages.slice(first + 1);
  };
  const [after, before] = [latest(rest), latest(earlier)];
  const start = before.findIndex(({ role }) => role === "user");
  return [...(start < 0 ? [] : before.slice(start)), ...(prompt ? [prompt] : []), ...after];
}

/** Beside the client's own: the tools that the history calls, and those that the chat calls from this moment on. */
function toolsFor({ trace, step }: Moment, { tools }: Toolset, history: readonly Message[]): Tool[] {
  const isOther = (each: Step): each is ToolCall =>
    each.type === "tool" && (each.command ?? each.edits ?? each.skill) === undefined && !CALLS_DARWIN.test(each.name);
  const coming = new Map(
    trace.steps
      .slice(step)
      .filter(isOther)
      .map((each) => [each.name, otherUse(each)]),
  );
  const uses = [
    ...history.flatMap((each) => (each.role === "tool" ? each.call : [])),
    ...[...coming.values()].slice(0, OTHER_TOOLS),
  ].filter((use) => !tools.some(({ name }) => name === use.name));
  const fieldsOf = (name: string): string[] => [
    ...new Set(uses.flatMap((use) => (use.name === name ? Object.keys(use.input) : []))),
  ];
  const names = [...new Set(uses.map(({ name }) => name))].sort();
  return [...tools, ...names.map((name) => toolOf(name, `The tool ${name}.`, fieldsOf(name), []))];
}
