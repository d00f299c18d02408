// Cursor's own transcripts don't say how a call ended, so Darwin's hook writes one of its own, with a row for each event.
import { ToolCall } from "#core/traces";
import type { Format } from "./recorder.js";
import { stringOf, textIn, timeOf } from "./rows.js";

export type CursorRow =
  | { prompt: string }
  | { reply: string }
  | { id: string; call: ToolCall }
  | ({ id: string } & Pick<ToolCall, "outcome" | "result">);

export const cursor: Format = {
  client: "cursor",
  recognises: (row) => row.client === "cursor" && typeof row.session === "string" && "at" in row,
  start: (chat) => (row) => {
    chat.session = stringOf(row.session) ?? chat.session;
    chat.at = timeOf(row.at);
    chat.prompt(textIn(row.prompt));
    chat.say("assistant", textIn(row.reply));
    const id = stringOf(row.id);
    const started = row.call === undefined ? undefined : ToolCall.safeParse(row.call).data;
    if (started) chat.add(id, { ...started, at: chat.at });
    const [call, outcome] = [chat.callWith(id), ToolCall.shape.outcome.safeParse(row.outcome).data];
    // Cursor reports a call that the hook refused once more, as one that failed.
    if (outcome && call?.outcome === "unknown") Object.assign(call, { outcome, result: textIn(row.result) });
  },
};
