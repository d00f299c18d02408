import { z } from "zod";
import {
  type Message,
  type ModelReply,
  type ModelRequest,
  type Replay,
  sha256,
  type Tool,
  type ToolUse,
} from "#core/base";
import { parseJson } from "#core/text";

/** What every provider accepts. */
const SAFE_NAME = /^[a-zA-Z][\w-]{0,63}$/;
const STOPPED_FOR_TOOLS = ["tool_use", "tool_calls"];
const Input = z.record(z.string(), z.unknown());

export interface ToolResult {
  id: string;
  text: string;
  isError: boolean;
}

/** The assistant's turn may end with a call, and the user's next one then opens with its result. */
export interface Turn {
  role: "user" | "assistant";
  result?: ToolResult;
  /** Empty only beside a call or a result. */
  text: string;
  call?: ToolUse & { id: string };
}

/** A request in the form that all providers accept: roles alternate, no text is blank, and names are safe. */
export interface Chat {
  tools: Tool[];
  turns: Turn[];
}

/** A call as a provider gives it. `input` is an object, or JSON that may be damaged. */
interface RawCall {
  name: string;
  input: unknown;
}

/** A reply as it came. `incomplete` may still be the provider's word for stopping to call a tool. */
export interface RawReply extends Pick<ModelReply, "text" | "incomplete" | "tokens"> {
  calls: RawCall[];
}

export function chatOf({ user, replay }: Pick<ModelRequest, "user" | "replay">): Chat {
  if (!replay) return { tools: [], turns: [{ role: "user", text: user }] };
  const turns: Turn[] = [];
  const turnOf = (role: Turn["role"]): Turn => {
    const last = turns.at(-1);
    if (last?.role === role) return last;
    const turn = { role, text: "" };
    turns.push(turn);
    return turn;
  };
  const messages: Message[] = [{ role: "user", text: user }, ...replay.history];
  for (const [index, message] of messages.entries()) {
    if (message.role === "tool") {
      const { call, result, isError } = message;
      // Mistral takes only ids of nine letters and digits.
      const id = `call${String(index).padStart(5, "0")}`;
      turnOf("assistant").call = { id, name: safeName(call.name), input: call.input };
      turnOf("user").result = { id, text: result.trim() ? result : "(no output)", isError };
    } else if (message.role === "user" || message.text.trim()) {
      const turn = turnOf(message.role);
      turn.text = [turn.text, message.text].filter((text) => text.trim()).join("\n\n");
    }
  }
  for (const turn of turns) if (!turn.text && !turn.call && !turn.result) turn.text = "(no text)";
  const tools = replay.tools.map(({ name, description, parameters }) => ({
    name: safeName(name),
    description: description.trim() || name,
    parameters,
  }));
  return { tools, turns };
}

/** For Llama and Mistral, which refuse a turn that has text beside a call or a result. */
export function withTextsApart({ tools, turns }: Chat): Chat {
  return {
    tools,
    turns: turns.flatMap((turn): Turn[] => {
      if (turn.call) return [{ ...turn, text: "" }];
      if (!turn.result || !turn.text) return [turn];
      return [
        { ...turn, text: "" },
        { role: "assistant", text: "..." },
        { role: "user", text: turn.text },
      ];
    }),
  };
}

/** For an API in which not every model has a flag for errors. */
export function textOfResult({ text, isError }: ToolResult): string {
  return isError ? `Error: ${text}` : text;
}

export function replyFrom({ calls: raw, ...reply }: RawReply, replay: Replay | undefined): ModelReply {
  if (!replay) return reply;
  const isWhole = reply.incomplete === null || (raw.length > 0 && STOPPED_FOR_TOOLS.includes(reply.incomplete));
  if (!isWhole) return reply;
  const calls = callsFrom(raw, replay.tools);
  return calls ? { ...reply, incomplete: null, calls } : { ...reply, incomplete: "a malformed tool call" };
}

/** The calls under the tools' own names. Undefined if one has no name, or arguments that are not a JSON object. */
function callsFrom(raw: readonly RawCall[], tools: readonly Tool[]): ToolUse[] | undefined {
  const calls = raw.flatMap(({ name, input }) => {
    const parsed = Input.safeParse(typeof input === "string" ? parseJson(input.trim() || "{}") : (input ?? {})).data;
    const ownName = tools.find((tool) => safeName(tool.name) === name)?.name ?? name;
    return name && parsed ? { name: ownName, input: parsed } : [];
  });
  return calls.length === raw.length ? calls : undefined;
}

function safeName(name: string): string {
  if (SAFE_NAME.test(name)) return name;
  // The end of an MCP tool's name says what it does, and the hash keeps two such names apart.
  const words = name.replace(/[^\w-]/g, "_").slice(-55);
  return `${words.replace(/^[^a-zA-Z]*/, "") || "tool"}_${sha256(name).slice(0, 8)}`;
}
