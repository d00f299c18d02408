// Use cases that keep the rest going: the tick, scheduled jobs, runs, forgetting and operators' commands.

export {
  askToForget,
  destroyForgotten,
  isForgetting,
  queueForgetting,
  reportForgetting,
  rewriteForgotten,
  ToForget,
} from "./forget.js";
export { fanOut, performInBackground, runHostedJob, tickHosted } from "./hosted.js";
export { performJob, Results } from "./jobs.js";
export {
  createTeam,
  issueAdminKey,
  limitTeam,
  listTeams,
  type Operation,
  operate,
  removeTeam,
  type Standing,
} from "./operate.js";
export { RunSummary } from "./run-account.js";
export { findRun, RunReport, reportRun, resultOfRun, summariseRun } from "./run-report.js";
export { cancelRun, performRun, runAtOnce, StartedRun, scoreOrStartRun, startPush, startRun } from "./runs.js";
export { type JobResult, runScheduled, ScheduleShown, showSchedule } from "./scheduled.js";
export { needsTick, tick } from "./tick.js";
