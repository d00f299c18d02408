import { z } from "zod";
import { sum, wholeDaysFrom } from "#core/base";
import { Phase } from "#core/formats";
import { type DailyWork, type ProjectSignals, SIGNAL_DAYS } from "./project-signals.js";
import { MONTH } from "./windows.js";

export const PhaseFinding = z.object({
  verdict: z.enum([...Phase.options, "MIXED", "UNKNOWN"]),
  /** The best-scoring phase. Null when all score 0. */
  top: Phase.nullable(),
  confidence: z.number().min(0).max(1),
  /** The top phase's signals that hold. */
  held: z.array(z.string()),
});
export type PhaseFinding = z.infer<typeof PhaseFinding>;

const WINS_FROM = 0.6;
const MIXED_FROM = 0.4;
/** One signal comes and goes too easily to put a phase on top. */
const FEWEST_SIGNALS = 2;
/** Of fewer commits, a single one would swing a share. */
const FEWEST_COMMITS = 5;
const WEEK = 7;
const YEAR = 365;

interface Profile {
  /** Without this the phase scores 0: "no tests" says nothing of a project that is ten years old. */
  possible: boolean;
  signals: Record<string, boolean>;
}

export function detectPhase(signals: ProjectSignals): PhaseFinding {
  const profiles = profilesOf(signals);
  const scores = Phase.options.map((phase) => {
    const all = Object.entries(profiles[phase].signals);
    const held = all.filter(([, holds]) => holds).map(([words]) => words);
    return {
      phase,
      held,
      share: profiles[phase].possible && held.length >= FEWEST_SIGNALS ? held.length / all.length : 0,
    };
  });
  // A project keeps the marks of the phases that it has been through, so a tie goes to the later one.
  const { phase, held, share } = scores.reduce((best, each) => (each.share >= best.share ? each : best));
  if (share === 0) return { verdict: "UNKNOWN", top: null, confidence: 0, held: [] };
  const verdict = share >= WINS_FROM ? phase : share >= MIXED_FROM ? "MIXED" : "UNKNOWN";
  return { verdict, top: phase, confidence: Math.round(share * 100) / 100, held };
}

function profilesOf(signals: ProjectSignals): Record<Phase, Profile> {
  const { daily, files, commitCount } = signals;
  // No comparison holds for NaN, so what is unknown supports no signal.
  const daysSince = (time: string | null) => (time === null ? Number.NaN : wholeDaysFrom(time, signals.gatheredAt));
  const age = daysSince(signals.firstCommitAt);
  const silence = daysSince(signals.lastCommitAt);
  const lately = workOver(daily, 5 * WEEK);
  const quarter = workOver(daily, SIGNAL_DAYS);
  const isWorkedOn = lately.weekly("commits") >= 2;
  const releaseMonths = [0, 1, 2].filter((month) => sum(daily.releases.slice(month * MONTH, (month + 1) * MONTH)) > 0);
  return {
    GENESIS: {
      possible: age < 90 && commitCount < 100 && silence < 60,
      signals: {
        "under 50 files": files.count < 50,
        "under 20 commits": commitCount < 20,
        "under 30 days old": age < 30,
        "one author": signals.authorCount === 1,
        "no tests": !files.tests,
        "no CI": !files.ci,
      },
    },
    ACTIVE_BUILD: {
      possible: isWorkedOn,
      signals: {
        "over 25 commits a week": lately.weekly("commits") > 25,
        "most commits are features": lately.share("features") > 0.5,
        "over 3 new files a day": lately.weekly("newFiles") > 3 * WEEK,
        "over 3 active branches": sum(daily.branches.slice(0, 5 * WEEK)) > 3,
        "over 3 merges a week": lately.weekly("merges") > 3,
      },
    },
    STABILIZATION: {
      possible: isWorkedOn,
      signals: {
        "over 30% fixes and refactors": lately.share("fixes", "refactors") > 0.3,
        "tests outgrow features": lately.share("tests") > lately.share("features"),
        "a linter is set up": files.lint,
        "full CI": files.fullCi,
      },
    },
    PRODUCTION: {
      possible: silence < YEAR,
      signals: {
        "deploy config": files.deploy,
        "monitoring config": files.monitoring,
        "monthly release tags": releaseMonths.length >= 2,
        "hotfixes in the last 90 days": sum(daily.hotfixes) > 0,
        runbooks: files.runbooks,
      },
    },
    MAINTENANCE: {
      // Bots can keep the pace up with dependency updates long after people have moved on.
      possible: !(age < 90) && quarter.weekly("commits") - quarter.weekly("dependencies") < 5,
      signals: {
        "under 2 commits a week": quarter.weekly("commits") < 2,
        "over 60% fixes or dependency updates": quarter.share("fixes", "dependencies") > 0.6,
        "older than a year": daysSince(signals.oldestSeenAt) >= YEAR,
      },
    },
    SCALING: {
      possible: isWorkedOn,
      signals: {
        "over 10% performance commits": lately.share("performance") > 0.1,
        "over 10% infrastructure commits": lately.share("infrastructure") > 0.1,
        "load tests": files.loadTests,
      },
    },
    SUNSET: {
      possible: true,
      signals: {
        "no commit for 60 days": silence >= 60,
        // Most abandoned projects never say so.
        [files.deprecation ? "a deprecation notice" : "no commit for a year"]: files.deprecation || silence >= YEAR,
      },
    },
  };
}

/** The work of the last days, less their quietest week, so that a holiday changes nothing. NaN stands for unknown. */
function workOver(daily: DailyWork, days: number) {
  const commits = daily.commits.slice(0, days);
  const weeks = commits.length >= 2 * WEEK ? rollingWeeks(commits) : [];
  const holiday = weeks.indexOf(Math.min(...weeks));
  const kept = commits.map((_, day) => day).filter((day) => holiday < 0 || day < holiday || day >= holiday + WEEK);
  const total = (kind: keyof DailyWork) => sum(kept.map((day) => daily[kind][day] ?? 0));
  return {
    weekly: (kind: keyof DailyWork) =>
      kept.length === 0 ? Number.NaN : (total(kind) * WEEK) / Math.max(kept.length, WEEK),
    share: (...kinds: (keyof DailyWork)[]) =>
      total("commits") < FEWEST_COMMITS ? Number.NaN : sum(kinds.map(total)) / total("commits"),
  };
}

/** Says so when the last week's commits are two standard deviations from the 30 days before it. */
export function unusualPace({ daily }: ProjectSignals): string | null {
  const before = daily.commits.slice(WEEK, WEEK + MONTH);
  if (before.length < MONTH) return null;
  const usual = (sum(before) * WEEK) / MONTH;
  const weeks = rollingWeeks(before);
  const variance = sum(weeks.map((week) => (week - usual) ** 2)) / weeks.length;
  // Chance alone gives a count a variance as large as its mean, however even one month happened to be.
  const deviation = Math.sqrt(Math.max(variance, usual, 1));
  const last = sum(daily.commits.slice(0, WEEK));
  if (Math.abs(last - usual) < 2 * deviation) return null;
  const direction = last > usual ? "rose" : "fell";
  return `Commits ${direction} to ${last} in the last week, from ${Number(usual.toFixed(1))} a week in the 30 days before.`;
}

/** The total of every run of seven days. */
function rollingWeeks(counts: readonly number[]): number[] {
  return counts.slice(WEEK - 1).map((_, start) => sum(counts.slice(start, start + WEEK)));
}
