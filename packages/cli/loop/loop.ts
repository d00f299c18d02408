import type { DraftReport } from "#core/drafting/draft";
import type { TrialReport } from "#core/evolution/trial-report";
import type { NewActivity } from "#core/fitness/activity";
import type { ActivityResult, Routed } from "#core/jobs/activity";
import type { Assignment } from "#core/jobs/assign";
import type { Backup, RestoreResult } from "#core/jobs/backup";
import type { Reader } from "#core/jobs/boot";
import type { CalibrateResult } from "#core/jobs/calibrate";
import type { ConsolidateResult } from "#core/jobs/consolidate";
import type { CorrectResult } from "#core/jobs/correct";
import type { Decided } from "#core/jobs/decide";
import type { RulesOutcome } from "#core/jobs/decide-offer";
import type { DecidedRules, RuleDecision, RuleScope } from "#core/jobs/decide-rules";
import type { DiscoverResult } from "#core/jobs/discover";
import type { Fitness } from "#core/jobs/fitness";
import type { HarvestResult } from "#core/jobs/harvest";
import type { History } from "#core/jobs/history";
import type { MarkedConflict, NewConflict } from "#core/jobs/mark-conflict";
import type { NewRequest, RequestResult } from "#core/jobs/request";
import type { ResearchReport, ResearchSummary } from "#core/jobs/research";
import type { RunResult } from "#core/jobs/run";
import type { ScheduleShown } from "#core/jobs/scheduled";
import type { ScoreResult } from "#core/jobs/score";
import type { FoundRules, RuleSearch } from "#core/jobs/search-rules";
import type { Status } from "#core/jobs/status";
import type { SweepOptions, SweepResult } from "#core/jobs/sweep";
import type { VerifyResult } from "#core/jobs/verify";
import type { Why } from "#core/jobs/why";
import type { Limits } from "#core/llm/budget";
import type { GivenOutput } from "#core/scoring/output";
import type { Task } from "#core/verification/router";
import type { ActionReport } from "#core/verification/summary";

export interface TypedCorrection {
  skill?: string;
  agent?: string;
  error: string;
  fix?: string;
  request?: string;
  madeAt?: string;
}

export interface AskedResearch extends Limits {
  question: string;
  web?: boolean | undefined;
  /** A real path. */
  folder?: string | undefined;
}

export interface ResearchLoop {
  /** `onProgress` is shown the report again and again until the research has ended. */
  research(asked: AskedResearch, onProgress: (report: ResearchReport) => void): Promise<ResearchReport>;
  getResearch(id: string): Promise<ResearchReport>;
  listResearch(limit: number): Promise<ResearchSummary[]>;
}

/** The everyday commands, which a folder's own store and a server answer alike. Each returns when its work is done. */
export interface Loop extends ResearchLoop {
  run(options: SweepOptions): Promise<RunResult>;
  sweep(options: SweepOptions & { dryRun?: boolean }): Promise<SweepResult>;
  /** Sent to a server again under the same `key`, it is recorded once. */
  correct(correction: TypedCorrection, key?: string): Promise<CorrectResult>;
  /** Stores an output for the next scoring run. */
  submit(skill: string, output: GivenOutput): Promise<{ id: string }>;
  /** Sends the server those of these chats that it lacks, and says how many. */
  shareChats(ids: readonly string[]): Promise<number>;
  scoreNew(skill: string | undefined): Promise<ScoreResult>;
  scoreGiven(skill: string, given: (GivenOutput & { file: string })[], keep: boolean): Promise<ScoreResult>;
  consolidate(limits: Limits): Promise<ConsolidateResult>;
  boot(reader: Reader): Promise<string>;
  searchRules(search: RuleSearch): Promise<FoundRules>;
  harvest(): Promise<HarvestResult>;
  status(): Promise<Status>;
  schedule(): Promise<ScheduleShown>;
  history(skill: string | undefined, limit: number): Promise<History>;
  diff(target: string | undefined): Promise<TrialReport>;
  why(id: string): Promise<Why>;
  calibrate(options: SweepOptions): Promise<CalibrateResult>;
  request(request: NewRequest, key?: string): Promise<RequestResult>;
  discover(options: SweepOptions): Promise<DiscoverResult>;
  drafts(skill: string | undefined): Promise<DraftReport[]>;
  approve(target: string, without?: string[], only?: string[], scope?: RuleScope): Promise<Decided>;
  reject(target: string, reason: string | undefined, scope?: RuleScope): Promise<Decided>;
  decideRules(decision: RuleDecision): Promise<RulesOutcome>;
  markConflict(conflict: NewConflict): Promise<MarkedConflict>;
  assign(assignment: Assignment): Promise<DecidedRules>;
  revert(target: string, reason: string | undefined): Promise<TrialReport>;
  fitness(): Promise<Fitness>;
  verify(limits: Limits): Promise<VerifyResult>;
  rollBack(action: string, reason: string | undefined): Promise<ActionReport>;
  route(task: Task): Promise<Routed>;
  activity(activity: NewActivity): Promise<ActivityResult>;
  backUp(): Promise<Backup>;
  listBackups(limit: number): Promise<Backup[]>;
  restore(id: string): Promise<RestoreResult>;
  readBackup(id: string, onFile: (path: string, content: Uint8Array) => Promise<void>): Promise<Backup>;
}
