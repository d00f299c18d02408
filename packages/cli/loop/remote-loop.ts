import { randomUUID } from "node:crypto";
import { MAX_OUTPUTS_AT_ONCE, MAX_QUERY_WORDS_LENGTH, MAX_UPLOAD_BYTES, type Route } from "#api/http/route";
import { ROUTES } from "#api/routes/index";
import { ApiClient, take } from "#client/api-client";
import { followRun, followTrial } from "#client/follow";
import { sendSignals } from "#client/signals";
import { download, listFiles } from "#client/team-files";
import type { Link } from "#client/team-folder";
import { InterruptedError, messageOf, NotFoundError } from "#core/base";
import {
  type Confirmed,
  type Decided,
  dropProposal,
  type KeptRule,
  keepProposal,
  proposalsWaiting,
  type RuleScope,
  type RulesOutcome,
} from "#core/jobs/decide";
import type { ScoreResult } from "#core/jobs/improve";
import { type ResearchReport, type Why, whyProposed, withOwnChats } from "#core/jobs/report";
import type { Results } from "#core/jobs/upkeep";
import { updateChat } from "#core/memory";
import { chats, isProposalId, type Rollback, traceOfChat } from "#core/records";
import { follow } from "#core/research";
import type { RunRequest } from "#core/teams";
import { shorten } from "#core/text";
import type { TrialReport } from "#core/trials";
import { versionAt } from "#local/working-copy/output-versions";
import { documentsToSend } from "./documents-to-send.js";
import { impliedSync } from "./implied-sync.js";
import type { Loop } from "./loop.js";

const CANCEL_WITHIN_MS = 5000;
/** An agent may be waiting, and a correction that gets no answer is queued. */
export const CORRECT_WITHIN_MS = 10_000;

/**
 * A command that works on the team's files pushes the folder's first, and one that changes them pulls afterwards. One
 * that only looks moves no file, so work in progress stays private.
 */
export function remoteLoop(link: Link, onUnwritten: () => void): Loop {
  const { client, ports: own } = link;
  const { progress } = own;

  async function syncNow(push: boolean): Promise<void> {
    const { skipped, isWhole } = await impliedSync(link, push);
    for (const { path, reason } of push ? skipped : []) progress.warn(`${path}: ${reason}`);
    if (!isWhole) onUnwritten();
  }

  /** The work is done whether or not its files can be fetched, and must not be reported as failed. */
  async function thenPull<T>(work: Promise<T>): Promise<T> {
    const result = await work;
    await syncNow(false).catch((error: unknown) => {
      progress.warn(`The folder was not brought up to date: ${messageOf(error)}`);
      onUnwritten();
    });
    return result;
  }

  async function runJob<Job extends RunRequest["job"]>(
    job: Job,
    options: Omit<RunRequest, "job"> = {},
  ): Promise<NonNullable<Results[Job]>> {
    if (!options.dryRun) await syncNow(true);
    const { id } = await client.call(ROUTES.startRun, { body: { job, ...options } });
    const result = followRun(client, progress, id, job);
    return (options.dryRun ? result : thenPull(result)).catch(cancelling(ROUTES.cancelRun, id));
  }

  /** Ctrl-C stops the work, as it does on a laptop. */
  function cancelling(cancel: Route, id: string): (error: unknown) => Promise<never> {
    return async (error) => {
      if (error instanceof InterruptedError)
        await new ApiClient(client.login, progress, AbortSignal.timeout(CANCEL_WITHIN_MS)).call(cancel, {
          params: { id },
        });
      throw error;
    };
  }

  async function withReverts<T extends { reverts: TrialReport[] }>(result: T): Promise<T> {
    return { ...result, reverts: await Promise.all(result.reverts.map((trial) => followTrial(client, trial))) };
  }

  async function decide(
    target: string,
    decision: "approve" | "reject",
    rest: RuleScope & { reason?: string | undefined; without?: string[] | undefined; only?: string[] | undefined },
  ): Promise<Decided> {
    if (isProposalId(target)) {
      const keep = (body: Confirmed): Promise<KeptRule> =>
        syncNow(true)
          .then(() => client.call(ROUTES.confirmRule, { body, isRepeatable: true }))
          .then(withTrialsEnded);
      return decision === "approve" ? keepProposal(own, target, rest.without ?? [], keep) : dropProposal(own, target);
    }
    const decided = await client.call(ROUTES.decide, { body: { target, decision, ...rest } });
    if ("rule" in decided) return withTrialsEnded(decided);
    return "trial" in decided ? { trial: await followTrial(client, decided.trial) } : decided;
  }

  async function why(id: string): Promise<Why> {
    return withOwnChats(own, await client.call(ROUTES.explain, { params: { id } }), "unshared");
  }

  async function withTrialsEnded<T extends Pick<RulesOutcome, "trials">>(outcome: T): Promise<T> {
    return { ...outcome, trials: await Promise.all(outcome.trials.map((trial) => followTrial(client, trial))) };
  }

  return {
    async research({ web, folder, ...asked }, onProgress) {
      const sources =
        folder === undefined
          ? { sources: web ? ("web" as const) : undefined }
          : { documents: await documentsToSend(folder, progress, link.root) };
      await syncNow(true);
      const { id } = await client.call(ROUTES.startResearch, { body: { ...asked, ...sources }, isRepeatable: true });
      const look = (): Promise<ResearchReport> => client.call(ROUTES.getResearch, { params: { id } });
      return thenPull(follow(look, new AbortController().signal, onProgress)).catch(
        cancelling(ROUTES.cancelResearch, id),
      );
    },
    getResearch: (id) => client.call(ROUTES.getResearch, { params: { id } }),
    listResearch: (limit) => take(client.list(ROUTES.listResearch), limit),
    run: (options) => runJob("run", options),
    sweep: (options) => runJob("sweep", options),
    scoreNew: (skill) => runJob("scoring", { skill }),
    consolidate: (limits) => runJob("consolidation", limits),
    boot: (reader) => client.call(ROUTES.getBootText, { query: { ...reader, task: forUrl(reader.task) } }),
    searchRules: (search) => client.call(ROUTES.findRules, { query: { ...search, query: forUrl(search.query) } }),
    async submit(skill, output) {
      // The agent read this folder's copy of the skill, which may be behind the team's.
      const version = await versionAt(own, link.root, skill, output.madeAt);
      return client.call(ROUTES.addOutput, { body: { ...output, skill, version }, isRepeatable: true });
    },
    harvest: () => runJob("harvest"),
    correct(body, key = randomUUID()) {
      const headers = { "idempotency-key": key };
      const request = { body: { ...body }, headers, isRepeatable: true, timeLimitMs: CORRECT_WITHIN_MS };
      return thenPull(client.call(ROUTES.addCorrection, request).then(withReverts));
    },
    async scoreGiven(skill, given, keep) {
      if (keep) await syncNow(true);
      const all: ScoreResult = { results: [], problems: [], reverts: [] };
      for (const outputs of inBatches(given)) {
        const headers = { prefer: "respond-async" };
        const request = { params: { skill }, body: { outputs, keep }, headers, isRepeatable: true };
        const answer = await client.call(ROUTES.scoreNow, request);
        const { results, problems, reverts } = await ("run" in answer
          ? followRun(client, progress, answer.run, "scoring")
          : withReverts(answer));
        all.results.push(...results.map((result, index) => ({ ...result, file: outputs[index]?.file ?? result.file })));
        all.problems.push(...problems);
        all.reverts.push(...reverts);
      }
      return keep ? thenPull(Promise.resolve(all)) : all;
    },
    async shareChats(ids) {
      const rows = await chats.getMany(own.records, ids);
      let sent = 0;
      for (const { value: chat } of rows.filter(({ value }) => value.sharedUntil !== value.endedAt)) {
        const trace = await traceOfChat(own.blobs, chat);
        if (trace === undefined) continue;
        await client.call(ROUTES.addTrace, {
          body: { trace, name: chat.name, madeAt: chat.endedAt },
          isRepeatable: true,
        });
        await updateChat(own, chat.id, (now) => ({ ...now, sharedUntil: chat.endedAt }));
        progress.update("Sending chats", ++sent, rows.length);
      }
      return sent;
    },
    async status() {
      const status = await client.call(ROUTES.getStatus);
      return { ...status, waiting: [...status.waiting, ...(await proposalsWaiting(own))] };
    },
    schedule: () => client.call(ROUTES.getSchedule),
    async history(skill, limit) {
      const trials = await take(client.list(ROUTES.listTrials, { skill, limit: Math.min(limit || 1, 100) }), limit);
      const rollbacks: Rollback[] = [];
      for await (const rollback of client.list(ROUTES.listReverts)) {
        if (rollback.at < (trials.at(-1)?.createdAt ?? "")) break;
        if (trials.some(({ id }) => id === rollback.trial)) rollbacks.push(rollback);
      }
      return { trials, rollbacks };
    },
    async diff(id) {
      if (id !== undefined) return client.call(ROUTES.getTrial, { params: { id } });
      const [trial] = await take(client.list(ROUTES.listTrials, { withEdit: "true", limit: 1 }), 1);
      return trial ?? Promise.reject(new NotFoundError('No edit has been proposed yet. "darwin run" proposes them.'));
    },
    why: (id) => (isProposalId(id) ? whyProposed(own, id, why) : why(id)),
    calibrate: (options) => runJob("calibration", options),
    request: (body, key = randomUUID()) =>
      client.call(ROUTES.addRequest, { body, headers: { "idempotency-key": key }, isRepeatable: true }),
    discover: (options) => runJob("discovery", options),
    drafts: (skill) => take(client.list(ROUTES.listDrafts, { skill }), Number.POSITIVE_INFINITY),
    approve: (target, without, only, scope) => thenPull(decide(target, "approve", { without, only, ...scope })),
    reject: (target, reason, scope) => thenPull(decide(target, "reject", { reason, ...scope })),
    decideRules: (body) => thenPull(client.call(ROUTES.decideOnRules, { body }).then(withTrialsEnded)),
    // A line is named by its number in this folder's file.
    markConflict: (body) =>
      thenPull(syncNow(true).then(() => client.call(ROUTES.addConflict, { body, isRepeatable: true }))),
    assign: (body) => thenPull(client.call(ROUTES.assignScope, { body, isRepeatable: true })),
    revert: (target, reason) =>
      thenPull(
        client.call(ROUTES.startRevert, { body: { target, reason } }).then(({ trial }) => followTrial(client, trial)),
      ),
    fitness: () => client.call(ROUTES.getFitness),
    verify: (limits) => sendSignals(link).then(() => runJob("verification", limits)),
    async rollBack(id, reason) {
      const action = await client.call(ROUTES.rollBack, { params: { id }, body: { reason } });
      if (action.trial === null || action.status === "rolled-back") return thenPull(Promise.resolve(action));
      const { revert } = await thenPull(
        followTrial(client, await client.call(ROUTES.getTrial, { params: { id: action.trial } })),
      );
      return revert?.at
        ? { ...action, status: "rolled-back", evidence: revert.reason }
        : { ...action, evidence: revert?.failure ?? action.evidence };
    },
    route: (body) => client.call(ROUTES.addRouting, { body }),
    activity: (body) =>
      client.call(ROUTES.addActivity, { body, headers: { "idempotency-key": randomUUID() }, isRepeatable: true }),
    backUp: () => syncNow(true).then(() => client.call(ROUTES.takeBackup)),
    listBackups: (limit) => take(client.list(ROUTES.listBackups), limit),
    async restore(target) {
      // A push may take a backup, which "latest" would then mean.
      const { id } = await client.call(ROUTES.getBackup, { params: { id: target } });
      await syncNow(true);
      return thenPull(client.call(ROUTES.restoreBackup, { params: { id } }));
    },
    async readBackup(id, onFile) {
      const backup = await client.call(ROUTES.getBackup, { params: { id } });
      for (const [path, hash] of (await listFiles(client, backup.snapshot)).files)
        await onFile(path, await download(client, hash));
      return backup;
    },
  };
}

function forUrl(words: string | undefined): string | undefined {
  return words && shorten(words, MAX_QUERY_WORDS_LENGTH);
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
