import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, statSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { sweep } from "#core/jobs/improve";
import { corrections } from "#core/records";
import { STEPS } from "#core/workflows";
import { BUILT_CLI } from "../support/built.js";
import { embeddedTeam } from "../support/embedded-team.js";
import { obedientScout } from "../support/scripted-model.js";
import { PROMOTED_TEXT } from "../support/team-files.js";
import {
  casesFile,
  correctedScout,
  ERRORS,
  EVALS,
  entry,
  SCOUT,
  SKILL,
  SKILL_TEXT,
  skillFiles,
  workspace,
} from "../support/workspace.js";

function start(ws, ...args) {
  const child = spawn(process.execPath, [BUILT_CLI, ...args], {
    cwd: ws.root,
    env: { ...process.env, ...ws.env },
    stdio: "ignore",
  });
  return { child, ended: once(child, "exit").then(([status, signal]) => status ?? signal) };
}

/** A scripted agent that does something once, in the middle of the sandbox. */
function meanwhile(action) {
  let calls = 0;
  return async (skill) => {
    if (++calls === 10) await action();
    return obedientScout(skill);
  };
}

async function expectOnePromotion(ws) {
  expect((await ws.json("history")).trials.filter(({ verdict }) => verdict === "promoted")).toHaveLength(1);
  expect((await ws.json("status")).skills[0].promotions).toBe(1);
  expect(ws.read(SKILL)).toBe(PROMOTED_TEXT);
}

test.each([
  ["SIGINT", 130],
  ["SIGKILL", "SIGKILL"],
])("%s in the sandbox leaves the workspace whole, and the next run carries on", async (signal, ending) => {
  const { ws, model } = await correctedScout();
  const { child, ended } = start(ws, "run");
  model.agent = meanwhile(() => child.kill(signal) && ended);
  expect(await ended).toBe(ending);
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
  expect(Object.keys(ws.files()).filter((path) => path.includes("darwin-tmp"))).toEqual([]);

  const { verdict, modelCalls } = await ws.run();
  expect(verdict).toBe("promoted");
  expect(modelCalls).toBeLessThan(24);
  await expectOnePromotion(ws);
});

test("twenty processes at once log each correction once, beside an agent that appends to the same log", async () => {
  const ws = workspace({ ...skillFiles(), [ERRORS]: "# Errors\n" });
  const given = Array.from({ length: 20 }, (_, n) => `Given ${n}.`);
  const ended = Promise.all(
    [...given, given[0]].map((error) => start(ws, "correct", "--skill", SCOUT, "--error", error).ended),
  );
  const typed = [];
  for (let size = 0; !(await Promise.race([ended, setTimeout(5)])); ) {
    // Each time that Darwin has written, so that the entries are as many on any machine and fall among its own.
    if (statSync(ws.path(ERRORS)).size === size) continue;
    for (const pause of [0, 10, 30]) {
      await setTimeout(pause);
      typed.push(`Typed ${typed.length}.`);
      appendFileSync(ws.path(ERRORS), `\n${entry("2026-03-29", typed.at(-1), "Mind it.", null)}`);
    }
    size = statSync(ws.path(ERRORS)).size;
  }
  expect(await ended).toEqual(Array(21).fill(0));

  const all = [...given, ...typed].sort();
  await ws.darwin("status");
  expect((await ws.json("inspect", ERRORS)).entries.map(({ error }) => error).sort()).toEqual(all);
  const stored = await corrections.list((await embeddedTeam(ws)).records);
  expect(stored.map(({ value }) => value.error).sort()).toEqual(all);
});

test("two sweeps at once promote once", async () => {
  const { ws } = await correctedScout();
  await Promise.all([ws.run(), ws.run()]);
  await expectOnePromotion(ws);
});

test("what an agent logs and a person edits during a run is kept", async () => {
  const { ws, model } = await correctedScout({ files: { [`outputs/${SCOUT}/a.md`]: "The project has 5 stars." } });
  model.agent = meanwhile(() => {
    ws.edit(ERRORS, (log) => `${log}\n${entry("2026-03-29", "Typed meanwhile.", "Mind it.", null)}`);
    ws.edit(SKILL, (text) => text.replace("# Scout", "# Scouting"));
  });
  await ws.run();
  expect(ws.read(SKILL)).toBe(PROMOTED_TEXT.replace("# Scout", "# Scouting"));
  expect((await ws.json("inspect", ERRORS)).entries.map(({ error }) => error)).toEqual([
    "The star count had no source.",
    "Typed meanwhile.",
    expect.stringContaining("a.md scored 33%"),
  ]);
});

test("when a person edits the very lines that Darwin does, both sides are kept and the conflict is reported", async () => {
  const { ws, model } = await correctedScout();
  const mine = SKILL_TEXT.replace("short.\n", "short.\n- Mine.\n");
  model.agent = meanwhile(() => ws.write(SKILL, mine));
  expect(await ws.darwin("run")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`${SKILL}.darwin-conflict`),
  });
  expect([ws.read(SKILL), ws.read(`${SKILL}.darwin-conflict`)]).toEqual([mine, PROMOTED_TEXT]);
});

test("a skill that the store sees change during its trial is tried again on the new text", async () => {
  const { ws, model } = await correctedScout();
  model.agent = meanwhile(() => {
    ws.edit(SKILL, (text) => text.replace("# Scout", "# Scouting"));
    return ws.darwin("status");
  });
  expect(await ws.run()).toMatchObject({ verdict: "failed", reason: expect.stringContaining("changed while") });
  expect((await ws.run()).verdict).toBe("promoted");
});

test("a change of branch during a run leaves the edit for the branch that it was made on", async () => {
  const { ws, model } = await correctedScout();
  for (const args of [["init"], ["add", "-A"], ["commit", "-m", "start"]]) ws.git(...args);
  model.agent = meanwhile(() => ws.git("checkout", "-b", "other"));
  await ws.run();
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
  ws.git("checkout", "main");
  await expectOnePromotion(ws);
});

test("every step can run twice", async () => {
  const { ws, model } = await correctedScout();
  const team = await embeddedTeam(ws);
  team.workflows = {
    atOnce: 1,
    async start(_, input) {
      for (const name of ["Propose", "Sandbox", "Score", "Gate", "Promote", "Check"]) {
        expect(await STEPS[name](team, input)).toEqual(await STEPS[name](team, input));
      }
    },
  };
  await sweep(team, {});
  expect(model.calls).toHaveLength(24);
  await expectOnePromotion(ws);
});

test("a slow sandbox hands back in slices, and pays for each reply once", async () => {
  const { ws, model } = await correctedScout();
  const team = await embeddedTeam(ws);
  team.clock = { ...team.clock, now: () => new Date(Date.UTC(2026, 2, 31, 0, model.calls.length)).toISOString() };
  let slices = 1;
  team.workflows = {
    atOnce: 1,
    async start(_, input) {
      await STEPS.Propose(team, input);
      while ((await STEPS.Sandbox(team, input)).stage === "sandbox") slices++;
    },
  };
  await sweep(team, {});
  expect(slices).toBeGreaterThan(1);
  expect(model.calls).toHaveLength(24);
  expect(await ws.run()).toMatchObject({ verdict: "promoted", modelCalls: 0 });
});

test("a storage fault after any write of a sweep still ends in exactly one promotion", async () => {
  for (let failAt = 1, reached = true; reached; failAt++) {
    const { ws } = await correctedScout({ files: { [EVALS]: casesFile(5) } });
    const team = await embeddedTeam(ws);
    const transact = team.records.transact.bind(team.records);
    let writes = 0;
    team.records.transact = async (batch) => {
      await transact(batch);
      const isRoutine = ["sweep", "reply"].includes(batch[0].collection);
      if (!isRoutine && ++writes === failAt) throw new Error("injected fault");
    };
    await sweep(team, {}).catch((error) => expect(error.message).toContain("injected fault"));
    reached = writes >= failAt;
    await ws.run();
    await expectOnePromotion(ws);
  }
});
