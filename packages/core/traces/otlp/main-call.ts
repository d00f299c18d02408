// A trace may hold the calls of a router, a guardrail, a title or a sub-agent beside those of the chat.
import { isRow } from "#core/traces/readers";
import type { Item, Part } from "./part.js";
import { structured } from "./reading.js";

const DEEPEST_SPAN = 64;

/** A trace's spans, oldest first, each with what its log records add. */
export class Spans {
  readonly all: Part[];
  private readonly byId = new Map<string, Part>();

  constructor(parts: readonly Part[]) {
    const groups = new Map<string, Part[]>();
    // Log records of the same instant stay in the order that they came in, which is all that tells it.
    for (const part of [...new Map(parts.map((each) => [each.key, each])).values()].sort((a, b) => a.end - b.end))
      groups.set(part.spanId, [...(groups.get(part.spanId) ?? []), part]);
    this.all = [...groups.values()]
      .flatMap(joined)
      .sort((a, b) => a.start - b.start || a.end - b.end || (a.key < b.key ? -1 : 1));
    for (const span of this.all) if (!span.isLog) this.byId.set(span.spanId, span);
  }

  /** The span, and then those around it, as far as they are known. */
  lineOf(span: Part): Part[] {
    const line = [span];
    for (let up = this.byId.get(span.parentId); up && line.length < DEEPEST_SPAN; up = this.byId.get(up.parentId))
      line.push(up);
    return line;
  }

  isInTool(span: Part): boolean {
    return this.lineOf(span).some(({ kind }, place) => place > 0 && kind === "tool");
  }
}

/** A span with its log records. Those of one call come as one record, or as one for each message. */
function joined(group: Part[]): Part[] {
  const span = group.find(({ isLog }) => !isLog);
  const calls: Part[] = [];
  for (const log of group.filter(({ isLog }) => isLog)) {
    const open = calls.at(-1);
    if (!open || (open.output.length > 0 && log.input.length > 0 && log.end > open.end)) calls.push(log);
    else calls[calls.length - 1] = merged(open, log, [...open.input, ...log.input]);
  }
  const [first] = calls;
  if (span?.kind === "model" && first && calls.length === 1)
    return [merged(span, first, span.input.length > 0 && span.isWhole ? span.input : first.input)];
  return [...(span ? [span] : []), ...calls.map((call) => ({ ...call, parentId: call.spanId }))];
}

function merged(part: Part, log: Part, input: Item[]): Part {
  return {
    ...part,
    key: part.isLog && log.key < part.key ? log.key : part.key,
    end: part.isLog ? log.end : part.end,
    input: input.length > 0 ? input : part.input,
    output: log.output.length > 0 ? log.output : part.output,
    tools: part.tools.length > 0 ? part.tools : log.tools,
    labels: part.labels ?? log.labels,
    isWhole: part.isWhole && log.isWhole,
  };
}

/** The last call of the chat that the end user had. It repeats the earlier ones. */
export function mainCall(spans: Spans): Part | undefined {
  const chats = new Map<string, Part>();
  for (const call of spans.all) {
    if ((call.kind !== "model" && call.kind !== "agent") || call.input.length + call.output.length === 0) continue;
    const [first] = call.input;
    const chat = `${call.kind} ${spans.isInTool(call)} ${first && "text" in first ? first.text : ""}`;
    // A call that failed takes the place of none that was answered.
    if (call.output.length > 0 || !chats.get(chat)?.output.length) chats.set(chat, call);
  }
  const ranked = [...chats.values()].map((call) => ({ call, rank: rankOf(call, spans) }));
  const compare = (a: number[], b: number[]): number =>
    a.map((each, place) => each - (b[place] ?? 0)).find(Boolean) ?? 0;
  return ranked.sort((a, b) => compare(a.rank, b.rank)).at(-1)?.call;
}

/** The signs of the chat itself, strongest first. */
function rankOf(call: Part, spans: Spans): number[] {
  const reply = call.output.flatMap((item) => (item.type === "assistant" ? item.text : [])).join("");
  return [
    !spans.isInTool(call),
    call.kind === "model",
    spans.lineOf(call).some(({ labels }) => labels?.skill),
    call.input.filter(({ type }) => type !== "system").length,
    call.tools.length > 0,
    reply !== "" && !isRow(structured(reply)),
    reply.length,
  ].map(Number);
}
