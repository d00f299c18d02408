import { MAX_REQUEST_LENGTH } from "#core/records";
import { lastReply, type Step, startsTurn, type Trace, turnsOf, typedIn } from "#core/traces";
import { AGENTS } from "#local/agents/registry";
import { digest } from "../../hook-files/log-marks.js";
import type { Message } from "../../hook-files/message.js";
import type { Chat } from "../../hook-files/state.js";
import { markOf } from "../quick/hook.js";

/** A client may write a prompt's row a moment before its hook runs. */
const CLOCK_SLACK_MS = 5000;

type TurnMessage = Extract<Message, { kind: "turn" }> & { key: string };

/**
 * The turns that can be counted now, and the stops that the transcript doesn't show yet. Only a turn that the agent
 * finished is an output: one that was interrupted would be scored as if the skill had ended it there.
 */
export function turnsToCount(
  trace: Trace,
  chat: Chat,
  isOver: boolean,
): { turns: TurnMessage[]; stops: Chat["stops"] } {
  const turns: TurnMessage[] = [];
  const counted = new Set(chat.counted);
  let { stops } = chat;
  const all = turnsOf(AGENTS.find(({ name }) => name === trace.client)?.interpret?.(trace) ?? trace);
  for (const [index, turn] of all.entries()) {
    const prompt = turn.steps.find(startsTurn);
    if (prompt === undefined) continue;
    // A resumed chat repeats its turns in another file, with the times that they had.
    const key = digest(JSON.stringify([prompt.at ?? [trace.session, index], prompt.text]));
    const isLast = index === all.length - 1;
    const isFromBefore = Date.parse(prompt.at ?? chat.since) < Date.parse(chat.since) - CLOCK_SLACK_MS;
    if (counted.has(key) || (isFromBefore && !isLast)) continue;
    const place = stops.findIndex(({ reply }) => endsWith(turn, reply));
    const stop = stops[place];
    stops = stops.slice(place + 1);
    if (stop || (!isFromBefore && (isOver || !isLast))) turns.push(messageOf(key, turn, prompt, stop?.at));
  }
  return { turns, stops };
}

function endsWith(turn: Trace, reply: string | null): boolean {
  if (reply !== null) return markOf(lastReply(turn)) === reply;
  return turn.steps.findLast(({ type }) => type !== "context")?.type === "assistant";
}

function messageOf(key: string, turn: Trace, prompt: Step, finishedAt: string | undefined): TurnMessage {
  const skills = turn.steps.flatMap((step) => ("skill" in step && step.skill ? [step.skill] : []));
  const typed = typedIn(prompt) ?? "";
  return {
    kind: "turn",
    key,
    at: finishedAt ?? prompt.at ?? "",
    request: typed !== "" && typed.length <= MAX_REQUEST_LENGTH ? typed : null,
    reply: finishedAt && skills.length > 0 ? JSON.stringify(turn) : null,
    isCommand: prompt.type === "context",
    skills,
  };
}
