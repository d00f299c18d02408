// A trace may hold the calls of a router, a guardrail, a title or a sub-agent beside those of the chat.
import { isRow } from "#core/traces/readers";
import type { Item, Part } from "./part.js";
import { structured } from "./reading.js";
import type { Spans } from "./spans.js";

/** With content capture off, a library may still send the names of tools. */
const hasWords = ({ input, output }: Part): boolean =>
  [...input, ...output].some((item) => item.type !== "call" && item.text !== "");

const lastSaid = (items: readonly Item[]): string =>
  items.flatMap((item) => (item.type === "assistant" ? item.text : [])).at(-1) ?? "";
const replyOf = ({ output }: Part): string => lastSaid(output);

/** The calls of one chat open with the same text. */
export function chatOf(call: Part, spans: Spans): string {
  const [first] = call.input;
  return `${call.kind} ${spans.isInTool(call)} ${first && "text" in first ? first.text : ""}`;
}

/** The last call of the chat that the end user had. It repeats the earlier ones. Undefined if no call has content. */
export function mainCall(spans: Spans): Part | undefined {
  const chats = new Map<string, Part>();
  for (const call of spans.all) {
    if ((call.kind !== "model" && call.kind !== "agent") || !hasWords(call)) continue;
    const chat = chatOf(call, spans);
    // A call that failed takes the place of none that was answered.
    if (call.output.length > 0 || !chats.get(chat)?.output.length) chats.set(chat, call);
  }
  const replies = new Set([...chats.values()].filter(({ kind }) => kind === "model").map(replyOf));
  const ranked = [...chats.values()].map((call) => ({ call, rank: rankOf(call, spans, replies) }));
  const compare = (a: number[], b: number[]): number =>
    a.map((each, place) => each - (b[place] ?? 0)).find(Boolean) ?? 0;
  return ranked.sort((a, b) => compare(a.rank, b.rank)).at(-1)?.call;
}

/** The signs of the chat itself, strongest first. */
function rankOf(call: Part, spans: Spans, replies: ReadonlySet<string>): number[] {
  const reply = replyOf(call);
  const shown = lastSaid(call.input);
  // A title or a guardrail may be sent the whole chat with its reply, and says less than that.
  const isAboutReply = replies.has(shown) && shown.length > reply.length;
  return [
    !spans.isInTool(call),
    call.kind === "model",
    spans.lineOf(call).some(({ labels }) => labels?.skill),
    !isAboutReply,
    call.input.filter(({ type }) => type !== "system").length,
    // A router may answer by calling a tool.
    call.tools.length > 0 && !call.output.some(({ type }) => type === "call"),
    reply !== "" && !isRow(structured(reply)),
    reply.length,
  ].map(Number);
}
