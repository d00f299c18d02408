import { statSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { findLogin } from "#client/login";
import type { Trace } from "#core/traces";
import { readChatSettings } from "#local/settings/chat-settings";
import { readTranscriptFile } from "#local/transcripts/index";
import type { WorkingCopy } from "#local/working-copy/working-copy";
import type { Environment } from "#models/catalogue";
import { enqueue } from "../../connection/queue.js";
import { type HookFiles, newId } from "../../hook-files/hook-files.js";
import { HookEvent } from "../../hook-files/message.js";
import { asError, postTrouble } from "../../hook-files/post-news.js";
import { type Chat, remember, type State } from "../../hook-files/state.js";
import { keepChat } from "../../learn/follow.js";
import { isChatFile } from "../quick/chat-paths.js";
import { CHAT_LAPSES_MS } from "../quick/hook.js";
import { handOver } from "./learner.js";
import { turnsToCount } from "./turns.js";

export const SESSION_LAPSES_MS = 7 * 86_400_000;
const MAX_READERS = 20;
const MAX_STOPS = 100;
/** A client may write a reply to its transcript after the Stop hook. One that is later still is found at the next prompt. */
const LAG_MS = 700;

/** Follows each chat that the hooks hear of, from its transcript. */
export class Chats {
  constructor(
    private readonly files: HookFiles,
    private readonly state: State,
    private readonly copy: WorkingCopy,
    private readonly env: Environment,
  ) {}

  async takeIn(events: readonly string[]): Promise<void> {
    const { files, state } = this;
    /** The chats to read, each with whether its client has said that it is over. */
    const due = new Map<string, boolean>();
    for (const id of events) {
      const { data: event } = HookEvent.safeParse(files.read("events", id));
      if (event) this.take(event, due);
    }
    const outcomes: (Error | null)[] = [];
    for (const [path, chat] of Object.entries(state.chats)) {
      if (due.has(path) || (!chat.hasEnded && this.idleFor(chat) >= CHAT_LAPSES_MS))
        outcomes.push(await this.follow(path, chat, due.get(path) === true).then(() => null, asError));
      if (this.idleFor(chat) > SESSION_LAPSES_MS) delete state.chats[path];
    }
    if (outcomes.length > 0) postTrouble(files, state, "chats", outcomes.find(Boolean) ?? null);
  }

  private take(event: HookEvent, due: Map<string, boolean>): void {
    const { state } = this;
    const { transcript: path, at, keepsAll } = event;
    state.readers = remember(state.readers, event.agent, MAX_READERS);
    if (path === null) return;
    const chat = state.chats[path] ?? { since: at, at, keepsAll, stops: [], counted: [], hasEnded: false };
    state.chats[path] = Object.assign(chat, { at, hasEnded: false, keepsAll: keepsAll && chat.keepsAll });
    if (event.kind === "stop") chat.stops = [...chat.stops, { at, reply: event.reply }].slice(-MAX_STOPS);
    if (event.kind === "end" || chat.stops.length > 0) due.set(path, event.kind === "end" || due.get(path) === true);
  }

  private async follow(path: string, chat: Chat, isClosed: boolean): Promise<void> {
    const { files, copy, env } = this;
    const { correctionsOnly, sharesTraces } = await readChatSettings(env, files.root);
    const keepsTrace = chat.keepsAll && !correctionsOnly;
    const isOwn = isChatFile(files, path);
    let trace: Trace | undefined;
    try {
      trace = await this.readWhole(path, chat);
      if (trace === undefined) return;
      // No hook runs while an agent works, however long that takes.
      const lastAt = trace.steps.findLast(({ at }) => at !== null)?.at ?? chat.at;
      if (lastAt > chat.at && lastAt <= copy.team.clock.now()) chat.at = lastAt;
      // An idle chat with a coding agent may be waiting for a permission, and its turn may still finish.
      const { turns, stops } = turnsToCount(trace, chat, isClosed || (isOwn && this.idleFor(chat) >= CHAT_LAPSES_MS));
      if (keepsTrace && (sharesTraces || (await findLogin(env, files.root)) === undefined))
        for (const turn of turns) if (turn.request || turn.reply) enqueue(files, newId(), turn);
      chat.stops = stops;
      chat.counted.push(...turns.map(({ key }) => key));
      await keepChat(copy, { path, trace, keepsTrace });
    } finally {
      chat.hasEnded = isClosed || this.idleFor(chat) >= CHAT_LAPSES_MS;
      if (chat.hasEnded && (isOwn || trace)) handOver(files, { path, keepsTrace });
      if (isClosed) chat.stops = [];
    }
  }

  private async readWhole(path: string, chat: Chat): Promise<Trace | undefined> {
    const trace = await this.read(path).catch(() => undefined);
    if (trace && turnsToCount(trace, chat, false).stops.length === 0) return trace;
    // A chat in which nothing was said may have no transcript, or one with no steps.
    if (!trace && chat.stops.length === 0) return undefined;
    await setTimeout(LAG_MS);
    return this.read(path);
  }

  /** Undefined if there is no file, as when the client was told to keep none. */
  private async read(path: string): Promise<Trace | undefined> {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
    return (await readTranscriptFile(path, this.files.root)).trace;
  }

  private idleFor({ at }: Chat): number {
    return Date.parse(this.copy.team.clock.now()) - Date.parse(at);
  }
}
