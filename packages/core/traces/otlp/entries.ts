import type { Item, Part } from "./part.js";

type Result = Extract<Item, { type: "result" }>;
/** A result whose call was not sent has one without a name. */
type Call = Extract<Item, { type: "call" }> & { result?: Result | undefined };
/** A message, or a tool's call with its result. */
export type Entry = { type: "system" | "user" | "assistant"; text: string } | Call;

/** The chat up to the end of a call. `spans` are the trace's, oldest first. */
export function entriesOf(main: Part, spans: readonly Part[]): Entry[] {
  const entries = paired([...inputOf(main, spans), ...main.output]);
  const turn = entries.slice(entries.findLastIndex(({ type }) => type === "user") + 1);
  const calls = turn.filter((entry) => entry.type === "call");
  const sentOn = spans.flatMap(({ start, input }) => (start > main.start ? resultsIn(input) : []));
  // Most formats can't tell a model that a tool failed, and the last call's tools have their results only in other spans.
  for (const call of calls) {
    const own = ownResult(call, calls, spans);
    const result = call.result ?? sentOn.findLast(({ id }) => id !== "" && id === call.id) ?? own;
    call.result = result && { ...result, isError: result.isError || own?.isError === true };
  }
  return entries;
}

function resultsIn(items: readonly Item[]): Result[] {
  return items.filter((item) => item.type === "result");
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

function paired(items: readonly Item[]): Entry[] {
  const entries: Entry[] = [];
  let open: Call[] = [];
  for (const item of items) {
    if (item.type !== "result") {
      const entry = { ...item };
      entries.push(entry);
      if (entry.type === "call") open.push(entry);
      continue;
    }
    const call = open.find(({ id }) => id === item.id) ?? open.find(({ id }) => id === "" || item.id === "");
    open = open.filter((each) => each !== call);
    if (call) call.result = item;
    else entries.push({ type: "call", id: item.id, name: "", input: {}, result: item });
  }
  return entries;
}

/** What the tool's own span says. Where ids don't tell, its place does, if each call of that tool has one span. */
function ownResult(call: Call, calls: readonly Call[], spans: readonly Part[]): Result | undefined {
  const runs = spans.filter(({ kind }) => kind === "tool");
  const isOnly = call.id !== "" && calls.every((other) => other === call || other.id !== call.id);
  const byId = isOnly && resultsIn(runs.flatMap(({ output }) => output)).findLast(({ id }) => id === call.id);
  if (byId) return byId;
  const [asked, ran] = [calls.filter(({ name }) => name === call.name), runs.filter(({ tool }) => tool === call.name)];
  return asked.length === ran.length ? resultsIn(ran[asked.indexOf(call)]?.output ?? [])[0] : undefined;
}
