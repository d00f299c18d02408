import { isDeepStrictEqual } from "node:util";
import type { Message, Replay, Tool, ToolUse } from "#core/base";
import type { Work } from "#core/checks";
import type { Recording } from "#core/formats";
import { shorten } from "#core/text";
import { type Step, toKeep } from "#core/traces";
import { stepOfUse } from "#core/traces/readers";

// The model takes a recorded turn again. No tool is run: each call gets the result that the trace has for it.

type Call = Recording["calls"][number];
type Ask = (chat: { user: string; replay: Replay }) => Promise<{ reply: string; calls: ToolUse[] }>;

/** Of a longer turn's calls, the earlier ones stay as they were. */
const MOST_RETAKEN = 4;
const MOST_ROUNDS = MOST_RETAKEN + 2;
const NOT_RECORDED = "This call has no result. Go on without it.";
const LONGEST_RESULT = 4000;

/** With `retakesCalls` the model starts at the user's message, and otherwise after the turn's last result. */
export async function playBack(prompt: string, recording: Recording, retakesCalls: boolean, ask: Ask): Promise<Work> {
  const made = recording.calls.slice(0, retakesCalls ? -MOST_RETAKEN : undefined);
  let reply = "";
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const messages: Message[] = [...recording.earlier, { role: "user", text: prompt }, ...made];
    const [first] = messages;
    const answer = await ask({
      user: first?.role === "user" ? first.text : "",
      replay: { tools: toolsFor(recording, messages), history: messages.slice(first?.role === "user" ? 1 : 0) },
    });
    for (const call of answer.calls) made.push(answerTo(call, recording.calls, made));
    if (answer.calls.length > 0) continue;
    reply = answer.reply;
    break;
  }
  const steps = made.map(
    ({ call: { name, input }, result, isError }): Step => ({
      ...stepOfUse(name, input),
      outcome: isError ? "failed" : "ok",
      result,
    }),
  );
  return { reply, files: [], steps: toKeep({ client: "sandbox", session: null, steps }).steps };
}

/** The result of the same call, or else of that tool's next one, since a model seldom words its input alike twice. */
function answerTo(call: ToolUse, recorded: readonly Call[], made: readonly Call[]): Call {
  const isOfTool = (each: Call): boolean => each.call.name === call.name;
  const own = recorded.filter(isOfTool);
  const { result = NOT_RECORDED, isError = false } =
    own.find((each) => isDeepStrictEqual(each.call.input, call.input)) ?? own[made.filter(isOfTool).length] ?? {};
  return { role: "tool", call, result, isError };
}

/** Not every library sends definitions, and a provider refuses a call of a tool that has none. */
function toolsFor({ tools, calls }: Recording, messages: readonly Message[]): Tool[] {
  const called = new Set([...messages, ...calls].flatMap((each) => (each.role === "tool" ? each.call.name : [])));
  const lacking = [...called].filter((name) => !tools.some((tool) => tool.name === name));
  return [...tools, ...lacking.map((name) => ({ name, description: name, parameters: { type: "object" } }))];
}

/** The chat up to the reply, for a reader that takes no `Replay`. */
export function chatAsText(prompt: string, { earlier, calls }: Recording): string {
  if (earlier.length + calls.length === 0) return prompt;
  const lineOf = (message: Message): string =>
    message.role === "tool"
      ? `Tool ${message.call.name} ${JSON.stringify(message.call.input)} ${message.isError ? "failed" : "gave"}: ${JSON.stringify(shorten(message.result, LONGEST_RESULT))}`
      : `${message.role === "user" ? "User" : "Assistant"}: ${JSON.stringify(message.text)}`;
  const lines = [...earlier, { role: "user" as const, text: prompt }, ...calls].map(lineOf);
  return `The chat so far:\n${lines.join("\n")}\n\nThe assistant's reply to the user's last message comes next.`;
}
