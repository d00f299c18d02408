import { describe, expect, test } from "vitest";
import { addDays } from "#core/base";
import { detectPhase, PhaseFinding, unusualPace } from "./phase.js";
import { DailyWork, FileFacts, ProjectSignals } from "./project-signals.js";

const NOW = "2026-03-30T09:00:00.000Z";

const each = (count, days = 90) => new Array(days).fill(count);
/** All on the last day, so that none falls in the quietest week. */
const today = (count) => [count];
const onDays = (...days) => each(0).map((_, day) => days.filter((listed) => listed === day).length);

function project({ age = 200, silence = 0, commitCount = 500, authorCount = 3, count = 300, has = [], ...daily }) {
  const days = Math.min(90, age + 1);
  return ProjectSignals.parse({
    gatheredAt: NOW,
    firstCommitAt: addDays(NOW, -age),
    oldestSeenAt: addDays(NOW, -age),
    lastCommitAt: addDays(NOW, -silence),
    commitCount,
    authorCount,
    daily: Object.fromEntries(
      Object.keys(DailyWork.shape).map((kind) => [kind, each(0, days).map((_, day) => daily[kind]?.[day] ?? 0)]),
    ),
    files: { ...Object.fromEntries(Object.keys(FileFacts.shape).map((fact) => [fact, has.includes(fact)])), count },
    projectType: null,
    changedAt: {},
  });
}

const detect = (facts) => PhaseFinding.parse(detectPhase(project(facts)));

const TYPICAL = {
  GENESIS: { age: 5, commitCount: 5, authorCount: 1, count: 10 },
  ACTIVE_BUILD: {
    commits: today(200),
    features: today(200),
    newFiles: today(200),
    branches: today(9),
    merges: today(20),
  },
  STABILIZATION: {
    commits: today(100),
    fixes: today(50),
    tests: today(20),
    features: today(10),
    has: ["lint", "fullCi"],
  },
  PRODUCTION: { has: ["deploy", "monitoring", "runbooks"], releases: onDays(5, 35, 65), hotfixes: today(1) },
  MAINTENANCE: { age: 800, commits: today(10), fixes: today(10) },
  SCALING: { commits: today(100), performance: today(30), infrastructure: today(30), has: ["loadTests"] },
  SUNSET: { silence: 100, has: ["deprecation"] },
};

describe("a phase", () => {
  test.each(Object.entries(TYPICAL))("%s is certain when all its signals hold", (phase, facts) => {
    expect(detect(facts)).toMatchObject({ verdict: phase, top: phase, confidence: 1 });
  });

  test.each([
    ["GENESIS", "under 50 files", { count: 49 }, { count: 50 }],
    ["GENESIS", "under 20 commits", { commitCount: 19 }, { commitCount: 20 }],
    ["GENESIS", "under 30 days old", { age: 29 }, { age: 30 }],
    ["GENESIS", "one author", { authorCount: 1 }, { authorCount: 2 }],
    ["GENESIS", "no tests", {}, { has: ["tests"] }],
    ["GENESIS", "no CI", {}, { has: ["ci"] }],
    [
      "ACTIVE_BUILD",
      "over 25 commits a week",
      { commits: today(101), features: today(99) },
      { commits: today(100), features: today(99) },
    ],
    ["ACTIVE_BUILD", "most commits are features", { features: today(101) }, { features: today(100) }],
    ["ACTIVE_BUILD", "over 3 new files a day", { newFiles: today(85) }, { newFiles: today(84) }],
    ["ACTIVE_BUILD", "over 3 active branches", { branches: onDays(0, 1, 2, 34) }, { branches: onDays(0, 1, 2, 35) }],
    ["ACTIVE_BUILD", "over 3 merges a week", { merges: today(13) }, { merges: today(12) }],
    [
      "STABILIZATION",
      "over 30% fixes and refactors",
      { fixes: today(20), refactors: today(11) },
      { fixes: today(20), refactors: today(10) },
    ],
    ["STABILIZATION", "tests outgrow features", { tests: today(11) }, { tests: today(10) }],
    ["STABILIZATION", "a linter is set up", {}, { has: ["fullCi"] }],
    ["STABILIZATION", "full CI", {}, { has: ["lint", "ci"] }],
    ["PRODUCTION", "deploy config", {}, { has: ["monitoring", "runbooks"] }],
    ["PRODUCTION", "monitoring config", {}, { has: ["deploy", "runbooks"] }],
    ["PRODUCTION", "runbooks", {}, { has: ["deploy", "monitoring"] }],
    ["PRODUCTION", "monthly release tags", { releases: onDays(0, 30) }, { releases: onDays(0, 29) }],
    ["PRODUCTION", "hotfixes in the last 90 days", { hotfixes: onDays(89) }, { hotfixes: [] }],
    [
      "MAINTENANCE",
      "under 2 commits a week",
      { commits: today(23), fixes: today(23) },
      { commits: today(24), fixes: today(24) },
    ],
    [
      "MAINTENANCE",
      "over 60% fixes or dependency updates",
      { fixes: today(3), dependencies: today(4) },
      { fixes: today(3), dependencies: today(3) },
    ],
    [
      "MAINTENANCE",
      "over 60% fixes or dependency updates",
      { commits: today(5), fixes: today(5) },
      { commits: today(4), fixes: today(4) },
    ],
    ["MAINTENANCE", "older than a year", { age: 365 }, { age: 364 }],
    ["SCALING", "over 10% performance commits", { performance: today(11) }, { performance: today(10) }],
    ["SCALING", "over 10% infrastructure commits", { infrastructure: today(11) }, { infrastructure: today(10) }],
    ["SCALING", "load tests", {}, { has: [] }],
  ])("%s counts %s", (phase, signal, holding, failing) => {
    expect(detect({ ...TYPICAL[phase], ...holding })).toMatchObject({
      top: phase,
      held: expect.arrayContaining([signal]),
    });
    const without = detect({ ...TYPICAL[phase], ...failing });
    expect(without.top).toBe(phase);
    expect(without.held).not.toContain(signal);
  });

  const pace = (commits) => ({ commits: today(commits), features: [], fixes: today(commits), tests: [] });

  test.each([
    ["GENESIS", { age: 89 }, { age: 90 }],
    ["GENESIS", { commitCount: 99 }, { commitCount: 100 }],
    ["GENESIS", { age: 70, silence: 59 }, { age: 70, silence: 60 }],
    ["ACTIVE_BUILD", { commits: today(8), features: today(8) }, { commits: today(7), features: today(7) }],
    ["STABILIZATION", pace(8), pace(7)],
    ["SCALING", { commits: today(8) }, { commits: today(7) }],
    ["PRODUCTION", { age: 800, silence: 364 }, { age: 800, silence: 365 }],
    ["MAINTENANCE", { age: 90 }, { age: 89 }],
    ["MAINTENANCE", pace(59), pace(60)],
    ["MAINTENANCE", { ...pace(200), fixes: [], dependencies: today(190) }, pace(200)],
    ["SUNSET", { silence: 60 }, { silence: 59 }],
    ["SUNSET", { age: 800, silence: 365, has: [] }, { age: 800, silence: 364, has: [] }],
  ])("%s is ruled out past its limits (%#)", (phase, within, beyond) => {
    expect(detect({ ...TYPICAL[phase], ...within }).verdict).toBe(phase);
    expect(detect({ ...TYPICAL[phase], ...beyond }).top).not.toBe(phase);
  });

  test("wins from 0.60, and is mixed from 0.40", () => {
    expect(detect({ has: ["deploy", "monitoring", "runbooks"] })).toMatchObject({
      verdict: "PRODUCTION",
      confidence: 0.6,
    });
    expect(detect({ commits: today(20), has: ["lint", "fullCi"] })).toMatchObject({
      verdict: "MIXED",
      confidence: 0.5,
    });
    expect(detect({ has: ["deploy", "monitoring"] })).toMatchObject({
      verdict: "MIXED",
      top: "PRODUCTION",
      confidence: 0.4,
    });
    expect(detect({ age: 40, commitCount: 50 })).toMatchObject({
      verdict: "UNKNOWN",
      top: "GENESIS",
      confidence: 0.33,
    });
  });

  test.each([{ silence: 70 }, { has: ["deprecation"] }, { commits: today(30), has: ["loadTests"] }])(
    "is not put on top by one signal (%#)",
    (facts) => expect(detect(facts)).toEqual({ verdict: "UNKNOWN", top: null, confidence: 0, held: [] }),
  );

  test("is the later of two that tie", () => {
    const has = [...TYPICAL.STABILIZATION.has, ...TYPICAL.PRODUCTION.has];
    expect(detect({ ...TYPICAL.STABILIZATION, ...TYPICAL.PRODUCTION, has }).verdict).toBe("PRODUCTION");
  });

  test("of a small, old project is not GENESIS, nor is that of a project of unknown age", () => {
    expect(detect({ ...TYPICAL.GENESIS, age: 3650 }).verdict).toBe("MAINTENANCE");
    expect(detectPhase({ ...project(TYPICAL.GENESIS), firstCommitAt: null }).top).toBeNull();
  });

  test("outlasts a week's holiday, wherever in the window it lies", () => {
    for (let back = 0; back < 40; back++) {
      const work = each(4).map((count, day) => (day >= back && day < back + 7 ? 0 : count));
      expect(detect({ commits: work, features: work, newFiles: work }).verdict).toBe("ACTIVE_BUILD");
    }
  });
});

describe("the commit pace", () => {
  const after = (before, lastWeek) => unusualPace(project({ commits: [lastWeek, ...each(0, 6), ...before] }));

  test("is unusual from two standard deviations, either way", () => {
    expect(after(each(7), 62)).toBeNull();
    expect(after(each(7), 63)).toBe("Commits rose to 63 in the last week, from 49 a week in the 30 days before.");
    expect(after(each(7), 36)).toBeNull();
    expect(after(each(7), 35)).toContain("fell to 35");
  });

  test("has more room in a project that works in bursts", () => {
    expect(after([...each(0, 12), 210], 100)).toBeNull();
  });

  test("takes more than one commit to stir a quiet project", () => {
    expect(after([], 0)).toBeNull();
    expect(after([], 1)).toBeNull();
    expect(after([], 2)).toContain("rose to 2");
  });

  test("needs 30 days before the week", () => {
    expect(unusualPace(project({ age: 35, commits: today(50) }))).toBeNull();
    expect(unusualPace(project({ age: 36, commits: today(50) }))).not.toBeNull();
  });
});
