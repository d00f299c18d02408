import { z } from "zod";
import { MAX_OUTPUTS_AT_ONCE, MAX_QUERY_WORDS_LENGTH, MAX_UPLOAD_BYTES, type Route } from "#api/http/route";
import { type BodyOf, list, type RouteRequest, take } from "#api/routes/client";
import { ROUTES } from "#api/routes/index";
import { MistakeQuery, pageOfMistakes } from "#api/routes/mistakes";
import { ApiClient } from "#client/api-client";
import { awaitRun, followRun, followTrial, withTrialsEnded } from "#client/follow";
import { sendSignals } from "#client/signals";
import { type SyncOptions, sync } from "#client/sync";
import type { Link } from "#client/team-folder";
import { DarwinError, InterruptedError, messageOf, waitAfter } from "#core/base";
import { changeFor, dropProposal, keepProposal, type SkillTest } from "#core/jobs/decide";
import type { ScoreResult } from "#core/jobs/improve";
import {
  type Account,
  ownAccount,
  type ResearchReport,
  type Why,
  whyProposed,
  whyWithOwnChats,
  withOwnStatus,
} from "#core/jobs/report";
import { askToForget, type RunReport, reportForgetting, resultOfRun, type ToForget } from "#core/jobs/upkeep";
import { allForgotten, chats, type ForgetResult, isGuardId, isProposalId, proposals } from "#core/records";
import { follow } from "#core/research";
import type { Team } from "#core/teams";
import { shorten } from "#core/text";
import { finishForgetting } from "#local/working-copy/forget";
import { versionAt } from "#local/working-copy/output-versions";
import type { WorkingCopy } from "#local/working-copy/working-copy";
import { HookFiles } from "../hook-files/hook-files.js";
import type { Connection } from "./connect.js";
import { documentsToSend, warnOfUnsentDocs } from "./documents-to-send.js";
import { impliedSync } from "./implied-sync.js";
import { CORRECT_WITHIN_MS, correctOrQueue } from "./typed-corrections.js";

const CANCEL_WITHIN_MS = 5000;

/**
 * A call that works on the team's files pushes the folder's first, and one that changes them is followed by a pull. One
 * that only looks moves no file, so work in progress stays private.
 */
const SYNCS = new Map<Route, "push" | "pull" | "both">([
  [ROUTES.startRun, "both"],
  [ROUTES.startResearch, "both"],
  [ROUTES.scoreNow, "both"],
  [ROUTES.confirmRule, "both"],
  [ROUTES.restoreBackup, "both"],
  // A line is named by its number in this folder's file.
  [ROUTES.addConflict, "both"],
  [ROUTES.takeBackup, "push"],
  [ROUTES.addCorrection, "pull"],
  [ROUTES.decide, "pull"],
  [ROUTES.redraft, "both"],
  [ROUTES.adoptPrompt, "pull"],
  [ROUTES.changeGuard, "pull"],
  [ROUTES.decideOnRules, "pull"],
  [ROUTES.assignScope, "pull"],
  [ROUTES.startRevert, "pull"],
  [ROUTES.rollBack, "pull"],
]);

/** The bodies with which a run, or scoring, only looks. */
const ChangesNothing = z.union([z.object({ dryRun: z.literal(true) }), z.object({ keep: z.literal(false) })]);

/** Sends the calls over HTTP, and keeps the folder in step with the team around them. */
export async function onServer<T>(
  copy: WorkingCopy,
  link: Link,
  onOutOfStep: () => void,
  work: (team: Connection) => Promise<T>,
): Promise<T> {
  const server = new ServerConnection(copy, link, onOutOfStep);
  const result = await work(server);
  await server.pullChanges();
  return result;
}

class ServerConnection implements Connection {
  private hasPushed = false;
  private needsPull = false;

  constructor(
    readonly copy: WorkingCopy,
    readonly link: Link,
    private readonly onOutOfStep: () => void,
  ) {}

  call: Connection["call"] = async (route, request = {}) => {
    const special = SPECIAL_CALLS.find((each) => each.route === route);
    return special ? route.answer.parse(await special.call(this, request)) : this.send(route, request);
  };

  /** One request, with the sync that it needs and the end of any trial that it starts. */
  send: ApiClient["call"] = async (route, request = {}) => {
    const syncs = ChangesNothing.safeParse(request.body).success ? undefined : SYNCS.get(route);
    if (syncs === undefined) return this.link.client.call(route, request);
    if (syncs !== "pull" && !this.hasPushed) await this.sync(true);
    const answer = await withTrialsEnded(this.link.client, await this.link.client.call(route, request));
    this.needsPull ||= syncs !== "push";
    return answer;
  };

  finishResearch(id: string, onProgress?: (report: ResearchReport) => void): Promise<ResearchReport> {
    const look = (): Promise<ResearchReport> => this.send(ROUTES.getResearch, { params: { id } });
    return this.cancelIfInterrupted(ROUTES.cancelResearch, id, follow(look, new AbortController().signal, onProgress));
  }

  finishRun(id: string): Promise<RunReport> {
    return this.cancelIfInterrupted(ROUTES.cancelRun, id, awaitRun(this.link.client, this.link.ports.progress, id));
  }

  /** Waits for the test that a decision on a draft has started. The decision stands whatever becomes of that. */
  async withVerdict<Answer extends Partial<SkillTest>>(answer: Answer): Promise<Answer> {
    if (!answer.run) return answer;
    try {
      return { ...answer, tested: resultOfRun(await this.finishRun(answer.run.id), "sweep").skills[0] ?? null };
    } catch (error) {
      if (!(error instanceof DarwinError)) throw error;
      return { ...answer, notTested: error instanceof InterruptedError ? "It was interrupted." : error.message };
    }
  }

  /** Ctrl-C stops the work, as it does in a folder. */
  async cancelIfInterrupted<T>(cancel: Route, id: string, waiting: Promise<T>): Promise<T> {
    try {
      return await waiting;
    } catch (error) {
      const { client, ports } = this.link;
      if (error instanceof InterruptedError)
        await new ApiClient(client.login, ports.progress, AbortSignal.timeout(CANCEL_WITHIN_MS)).call(cancel, {
          params: { id },
        });
      throw error;
    }
  }

  /** The work is done whether or not its files can be fetched, and must not be reported as failed. */
  async pullChanges(): Promise<void> {
    if (!this.needsPull) return;
    await this.sync(false).catch((error: unknown) => {
      this.link.ports.progress.warn(`The folder was not brought up to date: ${messageOf(error)}`);
      this.onOutOfStep();
    });
  }

  async sync(push: SyncOptions["push"]): Promise<void> {
    const { skipped, isWhole } = await impliedSync(this.link, push);
    this.hasPushed ||= push === true;
    for (const { path, reason } of push ? skipped : []) this.link.ports.progress.warn(`${path}: ${reason}`);
    if (!isWhole) this.onOutOfStep();
  }
}

interface SpecialCall {
  route: Route;
  call(server: ServerConnection, request: RouteRequest<unknown>): Promise<unknown>;
}

function special<Body extends z.ZodType, Query extends z.ZodObject, Answer extends z.ZodType>(
  route: Route<Body, Query, Answer>,
  call: (
    server: ServerConnection,
    request: RouteRequest<unknown> & { body: BodyOf<Body> },
  ) => Promise<z.output<Answer>>,
): SpecialCall {
  return { route, call };
}

/** The calls that take more than one plain request. */
const SPECIAL_CALLS: readonly SpecialCall[] = [
  // Work that goes on after the server has answered.
  special(ROUTES.startRun, async (server, { body }) => {
    const { client, ports } = server.link;
    if (body.job === "verification") await sendSignals(server.link);
    for (;;) {
      const { id, by, state, duplicate } = await server.send(ROUTES.startRun, { body });
      if (!duplicate) return { ...(await server.finishRun(id)), duplicate };
      ports.progress.warn(`${by} has started the same run (${id}). Waiting for it.`);
      const ended = await awaitRun(client, ports.progress, id);
      // One that had begun may have missed what this command has just pushed.
      if (state === "queued") return { ...ended, duplicate };
    }
  }),
  special(ROUTES.redraft, async (server, request) => server.withVerdict(await server.send(ROUTES.redraft, request))),
  special(ROUTES.rollBack, async ({ send, link }, request) => {
    const action = await send(ROUTES.rollBack, request);
    if (action.trial === null || action.status === "rolled-back") return action;
    const { revert } = await followTrial(link.client, await send(ROUTES.getTrial, { params: { id: action.trial } }));
    return revert?.at
      ? { ...action, status: "rolled-back" as const, evidence: revert.reason }
      : { ...action, evidence: revert?.failure ?? action.evidence };
  }),
  special(ROUTES.forget, ({ link }, { body }) => forget(link, body)),

  // The limits of a request, and a server that is down.
  special(ROUTES.scoreNow, async ({ send, link }, { params, body: { outputs, keep } }) => {
    const all: ScoreResult = { results: [], problems: [], reverts: [] };
    for (const batch of inBatches(outputs)) {
      const headers = { prefer: "respond-async" };
      // Paths on this machine stay here.
      const sent = batch.map(({ file: _, ...output }) => output);
      const answer = await send(ROUTES.scoreNow, { params, body: { outputs: sent, keep }, headers });
      const { results, problems, reverts } =
        "run" in answer ? await followRun(link.client, link.ports.progress, answer.run, "scoring") : answer;
      all.results.push(...results.map((result, index) => ({ ...result, file: batch[index]?.file ?? result.file })));
      all.problems.push(...problems);
      all.reverts.push(...reverts);
    }
    return all;
  }),
  special(ROUTES.getBootText, ({ send }, { query }) => send(ROUTES.getBootText, { query: forUrl(query, "task") })),
  special(ROUTES.findRules, ({ send }, { query }) => send(ROUTES.findRules, { query: forUrl(query, "query") })),
  special(ROUTES.addCorrection, ({ send, link }, { body, headers }) => {
    const record: Parameters<typeof correctOrQueue>[3] = (correction, key) =>
      send(ROUTES.addCorrection, {
        body: correction,
        headers: { "idempotency-key": key },
        timeLimitMs: CORRECT_WITHIN_MS,
      });
    // One that has a key is from the queue already.
    const key = headers?.["idempotency-key"];
    return key ? record(body, key) : correctOrQueue(new HookFiles(link.root), body, link.ports.clock.now(), record);
  }),

  // Files that the server can't see, or that differ from the team's.
  special(ROUTES.startResearch, async ({ send, link }, { params, body }) => {
    const documents = params?.folder ? await documentsToSend(params.folder, link.ports.progress, link.root) : undefined;
    if (!documents && body.sources !== "web") warnOfUnsentDocs(link.ports.progress, link.root);
    return send(ROUTES.startResearch, { body: { ...body, documents } });
  }),
  special(ROUTES.addOutput, async ({ send, link: { ports, root } }, { body }) => {
    const { skill, madeAt = ports.clock.now() } = body;
    // The agent read this folder's copy of the skill, which may be behind the team's.
    return send(ROUTES.addOutput, { body: { ...body, madeAt, version: await versionAt(ports, root, skill, madeAt) } });
  }),
  special(ROUTES.restoreBackup, async ({ send }, { params }) => {
    // The push may take a backup, which "latest" would then mean.
    const { id } = await send(ROUTES.getBackup, { params });
    return send(ROUTES.restoreBackup, { params: { id } });
  }),

  // The check may have just been written here. The folder's other edits stay in it.
  special(ROUTES.changeGuard, async (server, request) => {
    await server.sync("checklists");
    return server.send(ROUTES.changeGuard, request);
  }),

  // Chats, and the proposals that were drawn from them, stay on this machine.
  special(ROUTES.getStatus, async ({ send, link, copy }) =>
    withOwnStatus(link.ports, await copy.inFolder(), await send(ROUTES.getStatus), await accountWithOwnChats(link)),
  ),
  special(ROUTES.listMistakes, async ({ send, link }, { query = {} }) => {
    const account = await accountWithOwnChats(link);
    return account ? pageOfMistakes(account, MistakeQuery.parse(query)) : send(ROUTES.listMistakes, { query });
  }),
  special(ROUTES.explain, async ({ send, link: { ports } }, { params: { id = "" } = {} }) => {
    const why = async (id: string): Promise<Why> =>
      whyWithOwnChats(ports, await send(ROUTES.explain, { params: { id } }));
    return (await isOwnProposal(ports, id)) ? whyProposed(ports, id, why) : why(id);
  }),
  special(ROUTES.decide, async (server, { body }) => {
    const { call, send } = server;
    const { ports } = server.link;
    const { target, decision, without = [] } = body;
    const guards = () => call(ROUTES.getStatus).then(({ guards, unguarded }) => [...guards, ...unguarded]);
    if (isGuardId(target) && without.length === 0)
      return send(ROUTES.changeGuard, { body: changeFor(await guards(), target, decision) });
    if (!(await isOwnProposal(ports, target))) {
      const decided = await send(ROUTES.decide, { body });
      return "draft" in decided ? server.withVerdict(decided) : decided;
    }
    if (decision === "reject") return dropProposal(ports, target);
    return keepProposal(ports, target, without, (confirmed) => send(ROUTES.confirmRule, { body: confirmed }), guards);
  }),
];

/** Undefined if this machine has no chats to add. */
async function accountWithOwnChats({ client, ports }: Link): Promise<Account | undefined> {
  if ((await chats.list(ports.records, { limit: 1 })).length === 0) return undefined;
  return ownAccount(ports, await take(list(client, ROUTES.listEvidence, { limit: 500 })));
}

/** Any other is the server's, as those from feedback are. */
async function isOwnProposal({ records }: Team, id: string): Promise<boolean> {
  if (!isProposalId(id)) return false;
  return (
    (await proposals.get(records, id)) !== undefined ||
    (await allForgotten(records)).some(({ ids }) => ids.includes(id))
  );
}

/** A proposal from a chat is forgotten on this machine, and all else on the server and then in the folder's copies. */
async function forget(link: Link, target: ToForget): Promise<ForgetResult> {
  const { client, root, store, ports: team } = link;
  if ("id" in target && (await isOwnProposal(team, target.id))) {
    const { status, ruleId } = (await proposals.find(team.records, target.id)) ?? {};
    const ofRule = status === "kept" && ruleId ? await forget(link, { id: ruleId }) : undefined;
    const id = await askToForget(team, target, "", false);
    await store.exclusively(() => finishForgetting({ root, store, team }));
    return ofRule ?? reportForgetting(team, id);
  }
  // The folder learns from its own copy of the logs which words to look for.
  if ("id" in target) await impliedSync(link, false);
  let result = await client.call(ROUTES.forget, { body: target });
  for (let polls = 0; !result.done && result.waitsFor === null; polls++) {
    await client.pause(waitAfter(polls));
    result = await client.call(ROUTES.getForgotten, { params: { id: result.id } });
  }
  const { problems } = await sync(link, { push: false, dropsCopies: true });
  for (const problem of problems) team.progress.warn(problem);
  return result;
}

function forUrl(query: RouteRequest<never>["query"], field: string): RouteRequest<never>["query"] {
  const words = query?.[field];
  return { ...query, [field]: words && shorten(String(words), MAX_QUERY_WORDS_LENGTH) };
}

function inBatches<Output>(outputs: readonly Output[]): Output[][] {
  const batches: Output[][] = [];
  let bytes = 0;
  for (const output of outputs) {
    const size = Buffer.byteLength(JSON.stringify(output)) + 100;
    const batch = batches.at(-1);
    const fits = batch !== undefined && batch.length < MAX_OUTPUTS_AT_ONCE && bytes + size < MAX_UPLOAD_BYTES;
    if (fits) batch.push(output);
    else batches.push([output]);
    bytes = fits ? bytes + size : size;
  }
  return batches;
}
