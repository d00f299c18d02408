import { keptTrace, type Step } from "#core/traces";
import { actionOf, stepOfCall } from "#core/traces/readers";
import type { ChatMessage, Conversation } from "./conversation.js";
import { mainCall, Spans } from "./main-call.js";
import type { Item, Labels, Part } from "./part.js";

const NO_CONTENT =
  "[The spans of this trace hold no messages. Turn on content capture in the tracing library. If it sends messages as log records, export its logs to Darwin too.]";
const NOWHERE = { folder: undefined, root: undefined };

type Call = Extract<Item, { type: "call" }>;
type Result = Extract<Item, { type: "result" }>;
/** A message, or a call with its result. */
type Entry = { type: "user" | "assistant"; text: string } | (Call & { result?: Result | undefined });

/**
 * The same for parts in any order, and with any repeated. Undefined until there is a call of a model or an agent.
 * If those have no content, it has no messages, and its one step says why.
 */
export function conversationOf(parts: readonly Part[]): Conversation | undefined {
  const spans = new Spans(parts);
  const main = mainCall(spans) ?? spans.all.findLast(({ kind }) => kind === "model" || kind === "agent");
  if (!main) return undefined;
  const line = spans.lineOf(main);
  const beside = spans.all.filter((span) => !spans.isInTool(span));
  const items = [...inputOf(main, beside), ...main.output];
  const entries = entriesOf(items, beside, main);
  const system = [...new Set(items.flatMap((item) => (item.type === "system" ? item.text : [])))].join("\n\n");
  const { session, sessionKey, ...stated } = labelsOf([...line, ...beside]);
  const [startedAt, endedAt] = [
    spans.all[0]?.start ?? 0,
    spans.all.reduce((last, { end }) => Math.max(last, end), 0),
  ].map(timeOf) as [string, string];
  const opening = entries.length > 0 ? system : NO_CONTENT;
  const steps: Step[] = [
    ...(opening ? [{ type: "context" as const, text: opening, at: null }] : []),
    ...entries.map(stepOf),
  ];
  const asked = steps.findLastIndex(({ type }) => type === "user");
  const turnStart =
    steps.findLastIndex(({ type }, place) => type !== "user" && (asked < 0 ? type === "context" : place < asked)) + 1;
  // Nothing says when the earlier turns were.
  for (const step of steps.slice(turnStart)) step.at = step.type === "user" ? startedAt : timeOf(main.end);
  const offered =
    line.find(({ tools }) => tools.length > 0)?.tools ??
    beside.flatMap(({ kind, tools }) => (kind === "tool" ? tools : []));
  return {
    trace: keptTrace({ client: main.service, session, steps }),
    turnStart,
    sessionKey,
    system,
    messages: entries.map(messageOf),
    tools: [...new Map(offered.map((tool) => [tool.name, tool])).values()],
    stated,
    agent: line.find(({ agent }) => agent)?.agent ?? null,
    isWhole:
      main.isWhole &&
      asked >= 0 &&
      main.output.length > 0 &&
      entries.every((entry) => entry.type !== "call" || entry.name !== ""),
    startedAt,
    endedAt,
  };
}

function timeOf(microseconds: number): string {
  return new Date(microseconds / 1000).toISOString();
}

/** Where the model's provider keeps the chat, a call is sent only the results that the call before it asked for. */
function inputOf(main: Part, spans: readonly Part[]): Item[] {
  let input = main.input;
  for (const { kind, input: sent, output } of spans.slice(0, spans.indexOf(main)).reverse()) {
    const first = input.find(({ type }) => type !== "system");
    if (first?.type !== "result") break;
    if (kind === "model" && output.some((item) => item.type === "call" && item.id === first.id))
      input = [...sent, ...output, ...input];
  }
  return input;
}

function entriesOf(items: readonly Item[], spans: readonly Part[], main: Part): Entry[] {
  const entries: Entry[] = [];
  let open: Extract<Entry, Call>[] = [];
  for (const item of items) {
    if (item.type === "call") {
      const call = { ...item };
      open.push(call);
      entries.push(call);
    } else if (item.type === "result") {
      const call = open.find(({ id }) => id === item.id) ?? open.find(({ id }) => id === "" || item.id === "");
      open = open.filter((each) => each !== call);
      if (call) call.result = item;
      else entries.push({ type: "call", id: item.id, name: "", input: {}, result: item });
    } else if (item.type !== "system") entries.push({ type: item.type, text: item.text });
  }
  // Most formats can't tell a model that a tool failed, and the last call's tools have their results only in other spans.
  const ran = resultsById(spans.flatMap(({ kind, output }) => (kind === "tool" ? output : [])));
  const sentOn = resultsById(spans.flatMap(({ start, input }) => (start > main.start ? input : [])));
  for (const entry of entries.toReversed()) {
    if (entry.type !== "call") continue;
    const own = ran.get(entry.id);
    ran.delete(entry.id);
    const result = entry.result ?? sentOn.get(entry.id) ?? own;
    entry.result = result && { ...result, isError: result.isError || own?.isError === true };
  }
  return entries;
}

function resultsById(items: readonly Item[]): Map<string, Result> {
  return new Map(items.flatMap((item) => (item.type === "result" && item.id !== "" ? [[item.id, item]] : [])));
}

function stepOf(entry: Entry): Step {
  if (entry.type !== "call") return { ...entry, at: null };
  const { input, result } = entry;
  const name = entry.name || "tool";
  const outcome = result ? (result.isError ? "failed" : "ok") : "unknown";
  return { ...stepOfCall(name, actionOf(name, input), NOWHERE), outcome, result: result?.text ?? "" };
}

function messageOf(entry: Entry): ChatMessage {
  if (entry.type !== "call") return { role: entry.type, text: entry.text };
  const { name, input, result } = entry;
  return {
    role: "tool",
    call: { name: name || "tool", input },
    result: result?.text ?? "",
    isError: result?.isError ?? false,
  };
}

/** The nearest span that says a thing decides it, and a resource comes after them all. */
function labelsOf(spans: readonly Part[]): Labels {
  const all = [
    ...spans.flatMap(({ labels }) => labels ?? []),
    ...spans.flatMap(({ resourceLabels }) => resourceLabels ?? []),
  ];
  const skill = all.find((labels) => labels.skill)?.skill ?? null;
  const ofSkill = all.filter((labels) => (labels.skill ?? skill) === skill);
  const { session = null, sessionKey = null } = all.find((labels) => labels.sessionKey) ?? {};
  return {
    skill,
    version: ofSkill.find(({ version }) => version)?.version ?? null,
    variables: ofSkill.find(({ variables }) => Object.keys(variables).length > 0)?.variables ?? {},
    session,
    sessionKey,
  };
}
