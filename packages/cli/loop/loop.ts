import type { NewActivity } from "#core/fitness";
import type {
  ActivityResult,
  ConsolidateResult,
  CorrectResult,
  NewRequest,
  RequestResult,
  Routed,
} from "#core/jobs/capture";
import type {
  Assignment,
  Decided,
  DecidedRules,
  MarkedConflict,
  NewConflict,
  RuleDecision,
  RuleScope,
  RulesOutcome,
} from "#core/jobs/decide";
import type {
  CalibrateResult,
  DiscoverResult,
  HarvestResult,
  RunResult,
  ScoreResult,
  SweepOptions,
  SweepResult,
  VerifyResult,
} from "#core/jobs/improve";
import type { Fitness, History, Reader, ResearchReport, ResearchSummary, Status, Why } from "#core/jobs/report";
import type { ScheduleShown } from "#core/jobs/upkeep";
import type { Limits } from "#core/llm";
import type { FoundRules, GivenOutput, RuleSearch } from "#core/memory";
import type { TrialReport } from "#core/trials";
import type { DraftReport } from "#core/trials/drafting";
import type { ActionReport, Task } from "#core/verification";
import type { Backup, RestoreResult } from "#core/workspace";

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
