import { existsSync, renameSync, rmSync } from "node:fs";
import type { Client } from "#api/routes/client";
import { ROUTES } from "#api/routes/index";
import { InputError, InterruptedError, messageOf, ServiceBusyError } from "#core/base";
import { recordStop, TURN_PREFIX } from "#core/memory";
import { redact, topicsOf } from "#core/text";
import type { HookFiles } from "../hook-files/hook-files.js";
import { Message } from "../hook-files/message.js";
import type { NewsItem } from "../hook-files/news.js";
import { decidedView } from "../views/trial.js";
import type { Connection } from "./connect.js";

/** A failure that may pass, while the server answers other requests, is tried on this many runs. */
const MAX_ATTEMPTS = 3;
const MIN_REQUEST_KEYWORDS = 3;
const NOT_SHARED =
  'It holds chat text, which goes to a server only after "darwin connect" with --share-traces. Then move it back to the queue.';

/** Its words must have been redacted. */
export function enqueue(files: HookFiles, id: string, message: Message): void {
  files.write("queue", message, id);
}

export function queuedCorrections(files: HookFiles): (Extract<Message, { kind: "correction" }> & { id: string })[] {
  return files.list("queue").flatMap((id) => {
    const { data } = Message.safeParse(files.read("queue", id));
    return data?.kind === "correction" ? [{ ...data, id }] : [];
  });
}

interface Sending {
  /** False for a server that the person has not agreed to send chat text to. */
  takesChats: boolean;
  onRefusal?: (message: string) => void;
}

/** Sends in order, and throws at the first message that should be tried again. */
export async function sendQueued(
  files: HookFiles,
  team: Connection,
  { takesChats, onRefusal }: Sending,
): Promise<void> {
  let known: string[] | undefined;
  for (const id of files.list("queue")) {
    const stored = files.read("queue", id);
    const { data: message } = Message.safeParse(stored);
    // Another process may have sent it since.
    if (!message && !existsSync(files.path("queue", id))) continue;
    if (message?.kind === "correction" || message?.kind === "turn")
      known ??= (await team.call(ROUTES.getStatus)).skills.map(({ skill }) => skill);
    try {
      if (!message) throw new InputError("It is damaged, or from a later Darwin.");
      if (message.kind === "turn" && !takesChats) throw new InputError(NOT_SHARED);
      const news = await send(team, message.key ?? id, message, known ?? [], takesChats);
      if (news) files.write("news", news, id);
      rmSync(files.path("queue", id), { force: true });
    } catch (error) {
      if (error instanceof ServiceBusyError || error instanceof InterruptedError) throw error;
      const attempts = (message?.attempts ?? 0) + 1;
      if (message && !(error instanceof InputError) && attempts < MAX_ATTEMPTS) {
        enqueue(files, id, { ...message, attempts });
        throw error;
      }
      const refusal = setAside(files, id, message, redact(messageOf(error)));
      onRefusal?.(refusal);
    }
  }
}

/** For a folder's own store, where a command should count a stop that the hooks' worker has not come to. */
export async function sendQueuedStops(files: HookFiles, team: Connection): Promise<void> {
  for (const id of files.list("queue")) {
    const { data: message } = Message.safeParse(files.read("queue", id));
    if (message?.kind !== "stop") continue;
    await sendStop(team, message.key ?? id, message, true);
    rmSync(files.path("queue", id), { force: true });
  }
}

/** The count always goes to a server. The chat's words stay on this machine, unless the person shares those. */
async function sendStop(
  team: Connection,
  key: string,
  { stop }: Extract<Message, { kind: "stop" }>,
  takesChats: boolean,
): Promise<void> {
  if (team.link) await recordStop(team.copy.team, stop, key, await team.copy.inFolder());
  const body = takesChats ? stop : { ...stop, session: null, call: null, evidence: null };
  await team.call(ROUTES.addStop, { body, headers: { "idempotency-key": key } });
}

/** Gives what the user should be told of it. */
async function send(
  team: Connection,
  key: string,
  message: Message,
  known: string[],
  takesChats: boolean,
): Promise<NewsItem | undefined> {
  if (message.kind === "decision") return sendDecision(team, message);
  if (message.kind === "stop") return sendStop(team, key, message, takesChats).then(() => undefined);
  const skill = knownSkill(message.skills, known);
  if (message.kind === "turn") return sendTurn(team, key, message, skill).then(() => undefined);
  const body = { skill, ...message.correction };
  const { held } = await team.call(ROUTES.addCorrection, { body, headers: { "idempotency-key": key } });
  return held ? { kind: "held", subject: "" } : undefined;
}

async function sendDecision(
  team: Client,
  { verb, proposal }: Extract<Message, { kind: "decision" }>,
): Promise<NewsItem> {
  try {
    const decided = await team.call(ROUTES.decide, { body: { target: proposal, decision: verb } });
    // An offer of a guard is news of its own.
    const shown = "proposal" in decided ? { ...decided, offers: [] } : decided;
    const detail = decidedView(shown, (_, text) => text).join(" ");
    return { kind: verb === "approve" ? "approved" : "rejected", subject: proposal, detail };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { kind: "undecided", subject: proposal, detail: redact(error.message) };
  }
}

async function sendTurn(
  team: Client,
  key: string,
  message: Extract<Message, { kind: "turn" }>,
  skill: string | undefined,
): Promise<void> {
  const { at, reply, isCommand } = message;
  const request = message.request?.trim() || undefined;
  // An output's name tells a repeat, and it brings its request with it.
  if (skill && reply)
    await team.call(ROUTES.addOutput, { body: { skill, name: TURN_PREFIX + key, text: reply, madeAt: at, request } });
  else if (request && (skill || !isCommand) && !isTrivial(request))
    await team.call(ROUTES.addRequest, { body: { text: request, skill }, headers: { "idempotency-key": key } });
}

/** OpenClaw's commands spell a skill's hyphens as underscores. */
function knownSkill(called: readonly string[], known: readonly string[]): string | undefined {
  const plain = (name: string): string => name.toLowerCase().replaceAll("_", "-");
  return called.map((name) => known.find((skill) => plain(skill) === plain(name))).findLast(Boolean);
}

/** "Yes" and "ok, go ahead please" say nothing of what an agent is used for. */
function isTrivial(request: string): boolean {
  return topicsOf(request).filter((word) => !/^[a-z]{2}$/.test(word)).length < MIN_REQUEST_KEYWORDS;
}

/** Moving the file back into the queue sends it again. */
function setAside(files: HookFiles, id: string, message: Message | undefined, reason: string): string {
  const [from, to] = [files.path("queue", id), files.path("refused", id)];
  files.prepare(to);
  renameSync(from, to);
  if (message) files.write("refused", { ...message, attempts: 0, reason }, id);
  files.write("news", { kind: "refused", subject: "" } satisfies NewsItem, id);
  return `A queued ${message?.kind ?? "message"} was refused, and is kept in ${to}: ${reason}`;
}
