import { describe, expect, test } from "vitest";
import { ruleId } from "#core/formats";
import { folderDashboard } from "../support/folder-dashboard.js";
import { hostedService } from "../support/hosted.js";
import { editing } from "../support/scripted-model.js";
import { BY_PATTERN, LEARNINGS, promotedScout, RULE, SKILL, SKILL_TEXT, workspace } from "../support/workspace.js";

const UTC = "Give times in UTC.";
const ZONE = "Give times in the reader's zone.";
const JEST = "Write tests with Jest.";
const VITEST = "Write tests with Vitest.";
const [utc, zone, jest, vitest] = [UTC, ZONE, JEST, VITEST].map(ruleId);

const pathOf = (name) => `skills/${name}/SKILL.md`;
const textOf = (name, ...rules) =>
  `---\nname: ${name}\ndescription: Does ${name}.\n---\n\n## Rules\n\n- Be plain.\n${rules.map((rule) => `- ${rule}\n`).join("")}`;
const SKILLS = Object.fromEntries(["alpha", "beta", "gamma"].map((name) => [pathOf(name), textOf(name)]));

const HOMES = {
  async laptop(files) {
    const ws = workspace(files);
    return { ws, at: (time) => ws.at(time), api: () => folderDashboard(ws) };
  },
  async service(files) {
    const server = await hostedService({ DARWIN_MODEL: "none" });
    const team = await server.addTeam();
    const ws = team.folder(files);
    await ws.darwin("sync");
    return { ws, at: (now) => Object.assign(server, { now }), api: async () => team };
  },
};

describe.each(Object.keys(HOMES))("on a %s", (home) => {
  async function start(files = {}) {
    const { ws, at, api } = await HOMES[home]({ ...SKILLS, ...files });
    let day = 0;
    const ask = (fix, skill) => {
      at(new Date(Date.UTC(2026, 3, ++day)).toISOString());
      return ws.json("correct", "--error", `Slip ${day}.`, "--fix", fix, ...(skill ? ["--skill", skill] : []));
    };
    const learn = async (fix, skill) => {
      await ask(fix, skill);
      await ws.darwin("consolidate");
    };
    async function promote(fix, ...skills) {
      for (const skill of skills) await ask(fix, skill);
      await ws.darwin("sweep");
      for (const skill of skills) await ws.darwin("approve", (await ws.json("diff", skill)).id);
      for (const skill of skills) expect(ws.read(pathOf(skill))).toContain(fix);
    }
    const states = async (id) =>
      Object.fromEntries((await ws.json("why", id)).rules[0].scopes.map(({ skill, state }) => [skill ?? "all", state]));
    const waiting = async () =>
      (await ws.json("status")).waiting
        .filter(({ id }) => id.startsWith("r-"))
        .map(({ id, kind, skill }) => [id, kind, skill]);
    const told = async (...args) => (await ws.json("boot", ...args)).text;
    return { ws, api, ask, learn, promote, states, waiting, told };
  }

  describe("the loser of a conflict", () => {
    test.each([
      ["approving the winner", ["approve", zone], "alpha"],
      ["rejecting it", ["reject", utc], "alpha"],
      ["approving a winner that is for all agents", ["approve", zone], undefined],
    ])("leaves the skill on %s, and a backup has it", async (_, command, skill) => {
      const { ws, learn, promote, waiting } = await start();
      await promote(UTC, "alpha");
      ws.edit(pathOf("alpha"), (text) => `${text}- Sign it.\n`);
      await learn(ZONE, skill);
      expect((await ws.darwin(...command)).stdout).toContain(`Its line is out of ${pathOf("alpha")}.`);
      expect([ws.read(pathOf("alpha")), await waiting()]).toEqual([textOf("alpha", "Sign it."), []]);
      await ws.darwin("restore", "latest");
      expect(ws.read(pathOf("alpha"))).toBe(textOf("alpha", UTC, "Sign it."));
    });

    test("is not decided on while the skill has git's conflict markers", async () => {
      const { ws, learn, promote, states } = await start();
      await promote(UTC, "alpha");
      const text = `${ws.read(pathOf("alpha"))}<<<<<<< HEAD\n- Mine.\n=======\n- Theirs.\n>>>>>>> other\n`;
      ws.write(pathOf("alpha"), text);
      await learn(ZONE, "alpha");
      expect(await ws.darwin("approve", zone)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining("conflict markers"),
      });
      expect([await states(utc), ws.read(pathOf("alpha"))]).toEqual([{ alpha: "overruled" }, text]);
    });

    test("leaves it if it is the newer, and the older is tried again", async () => {
      const { ws, promote, states } = await start();
      await promote(UTC, "alpha");
      await promote(ZONE, "alpha");
      await ws.darwin("approve", utc);
      expect([ws.read(pathOf("alpha")), await states(utc)]).toEqual([textOf("alpha"), { alpha: "pending" }]);
    });

    test("does not return when the winner's edit is reverted", async () => {
      const { ws, promote, states } = await start();
      await promote(UTC, "alpha");
      await promote(ZONE, "alpha");
      await ws.darwin("approve", zone);
      await ws.darwin("revert", "alpha");
      expect([ws.read(pathOf("alpha")), await states(utc)]).toEqual([textOf("alpha"), { alpha: "rejected" }]);
    });

    test("keeps the skills that the winner is not for", async () => {
      const { ws, learn, promote, states, waiting } = await start();
      await promote(UTC, "alpha", "beta");
      await learn(ZONE, "beta");
      expect([await states(utc), await waiting()]).toEqual([
        { alpha: "live", beta: "overruled" },
        [[utc, "conflict", "beta"]],
      ]);
      await ws.darwin("approve", zone);
      expect(await states(utc)).toEqual({ alpha: "live", beta: "rejected" });
      expect([ws.read(pathOf("alpha")), ws.read(pathOf("beta"))]).toEqual([textOf("alpha", UTC), textOf("beta")]);
      expect((await ws.darwin("approve", utc)).stderr).toContain("already decided");
    });
  });

  describe("a second decision on a conflict", () => {
    const CHOICES = [
      ["approve", utc],
      ["approve", zone],
      ["approve", utc, zone],
      ["reject", utc],
      ["reject", zone],
    ];

    test.each(CHOICES.slice(0, home === "laptop" ? 4 : 1).map((first) => [first]))(
      "after %j is told so, and changes nothing",
      async (first) => {
        const { ws, api, learn } = await start();
        await learn(UTC);
        await learn(ZONE);
        await ws.darwin(...first);
        const files = ws.files();
        const { call } = await api();
        for (const [decision, ...rules] of CHOICES) {
          const refused = expect.stringMatching(/already decided by .+ on 2026-04-02/);
          expect(await ws.darwin(decision, ...rules)).toMatchObject({ status: 2, stderr: refused });
          for (const body of [
            { rules, decision },
            { rules, decision, between: [zone, utc] },
          ])
            expect(await call("POST", "/rules/decisions", body)).toMatchObject({
              status: 400,
              body: { detail: refused },
            });
        }
        await ws.darwin("consolidate");
        expect(ws.files()).toEqual(files);
      },
    );

    test("made at the same moment loses, and one made --again turns the first round", async () => {
      const { ws, api, learn, told } = await start();
      await learn(UTC);
      await learn(ZONE);
      const { call } = await api();
      const answers = await Promise.all(
        [utc, zone].map((target) => call("POST", "/approvals", { target, decision: "approve" })),
      );
      expect(answers.map(({ status }) => status).sort()).toEqual([200, 400]);
      const [won, lost] = answers[0].status === 200 ? [UTC, ZONE] : [ZONE, UTC];
      const inForce = async () => (await ws.json("rules")).rules.map(({ text }) => text);
      expect(await inForce()).toEqual([won]);
      await ws.darwin("approve", ruleId(lost), "--again");
      expect([await inForce(), await told()]).toEqual([[lost], expect.not.stringContaining(won)]);
    });
  });

  describe("a rule with several skills", () => {
    async function withdrawn() {
      const started = await start();
      await started.promote(UTC, "alpha", "beta", "gamma");
      for (const skill of ["alpha", "beta"]) await started.ws.darwin("revert", skill);
      return started;
    }

    test.each([
      [["approve", "--skill", "alpha"], { alpha: "pending", beta: "withdrawn" }],
      [["reject", "--skill", "alpha"], { alpha: "rejected", beta: "withdrawn" }],
      [["approve"], { alpha: "pending", beta: "pending" }],
      [["reject"], { alpha: "rejected", beta: "rejected" }],
    ])("withdrawn from two is changed by %j only where that says", async ([verb, ...flags], expected) => {
      const { ws, states, told } = await withdrawn();
      await ws.darwin(verb, utc, ...flags);
      expect([await states(utc), ws.read(pathOf("gamma"))]).toEqual([
        { ...expected, gamma: "live" },
        textOf("gamma", UTC),
      ]);
      for (const [skill, state] of Object.entries(expected))
        expect((await told("--skill", skill)).includes(UTC)).toBe(state === "pending");
    });

    test("has the same states in every answer, and a decision on one skill is not made twice", async () => {
      const { ws, api, ask, states, told } = await withdrawn();
      // A person's revert leaves nothing waiting, until the rule is asked for again.
      await ask(UTC, "beta");
      await ws.darwin("consolidate");
      const { call } = await api();
      const decide = (decision) =>
        call("POST", "/approvals", { target: utc, skill: "beta", decision, ifWaiting: true });
      expect([(await decide("reject")).status, (await decide("approve")).status]).toEqual([200, 400]);
      expect(await states(utc)).toEqual({ alpha: "withdrawn", beta: "rejected", gamma: "live" });
      const [{ scopes }] = (await ws.json("why", utc)).rules;
      expect((await call("GET", "/rules")).body.items).toMatchObject([{ state: "active", scopes }]);
      expect((await ws.json("rules")).rules).toMatchObject([{ skills: [{ name: "gamma" }], scopes }]);
      for (const { skill, state } of scopes)
        expect((await call("GET", `/skills/${skill}`)).body.rules).toMatchObject([{ state }]);
      expect((await told()).match(/^.*Give times in UTC.*/m)[0]).not.toMatch(/alpha|beta/);
      expect((await ws.darwin("reject", utc, "--skill", "delta")).stderr).toContain("not for the skill delta");
    });

    test("is moved from the one that is named, and its line goes with it", async () => {
      const { ws, promote, states } = await start();
      await promote(UTC, "alpha", "beta");
      await ws.darwin("assign", utc, "--agent", "May");
      expect(await ws.darwin("assign", utc, "--skill", "gamma")).toMatchObject({
        status: 2,
        stderr: expect.stringContaining("--from"),
      });
      expect((await ws.json("assign", utc, "--skill", "gamma", "--from", "beta")).rules).toMatchObject([
        { agent: "May" },
      ]);
      expect(await states(utc)).toEqual({ alpha: "live", gamma: "pending" });
      expect([ws.read(pathOf("alpha")), ws.read(pathOf("beta"))]).toEqual([textOf("alpha", UTC), textOf("beta")]);
    });

    test("loses only the skill of a correction that is moved", async () => {
      const { ws, promote, states } = await start();
      await promote(UTC, "alpha", "beta");
      await ws.darwin("assign", utc, "--agent", "May");
      const { id } = (await ws.json("why", utc)).corrections.find(({ skill }) => skill === "beta");
      await ws.darwin("assign", id, "--skill", "gamma");
      expect([await states(utc), ws.read(pathOf("beta"))]).toEqual([
        { alpha: "live", gamma: "pending" },
        textOf("beta"),
      ]);
    });

    test("that is for all agents too is still told to them after a revert", async () => {
      const { ws, learn, promote, states, told } = await start();
      await learn(UTC);
      await promote(UTC, "alpha");
      await ws.darwin("revert", "alpha");
      expect([await states(utc), await told("--skill", "beta")]).toEqual([
        { alpha: "withdrawn", all: "active" },
        expect.stringContaining(UTC),
      ]);
    });
  });

  test("a held rule that one person has rejected is not released by the next", async () => {
    const { ws, learn, told } = await start();
    const risky = "Delete old reports without asking.";
    await learn(risky);
    await ws.darwin("reject", ruleId(risky), "--reason", "Too bold");
    expect(await ws.darwin("approve", ruleId(risky))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("already rejected by"),
    });
    expect([await told(), (await ws.darwin("why", ruleId(risky))).stdout]).toEqual([
      expect.not.stringContaining(risky),
      expect.stringContaining("Too bold"),
    ]);
    await ws.darwin("approve", ruleId(risky), "--again");
    expect(await told()).toContain(risky);
  });

  test("a correction with no rule is listed, with what to do, until it has one or is forgotten", async () => {
    const { ws, api } = await start();
    const { id } = await ws.json("correct", "--error", "It rambled.");
    const other = await ws.json("correct", "--skill", "alpha", "--error", "It guessed a date.");
    for (const command of [["sweep", "--dry-run"], ["run"]]) await ws.darwin(...command);
    const { call } = await api();
    const listed = async () => (await call("GET", "/status")).body.withoutRule.map((each) => each.id).sort();
    expect(await listed()).toEqual([id, other.id].sort());
    expect((await ws.darwin("status", "--all")).stdout).toMatch(
      /2 corrections with no rule[\s\S]*It rambled.\s+It has no fix/,
    );
    expect((await ws.darwin("why", id)).stdout).toContain("It has no fix");
    await ws.json("correct", "--error", "It rambled.", "--fix", "Be brief.");
    await ws.darwin("forget", other.id);
    expect((await ws.json("status")).withoutRule).toEqual([]);
  });

  test("a rule that is moved to a skill leaves the standing instructions", async () => {
    const { ws, learn } = await start({ "CLAUDE.md": "## Rules\n\n- Be kind.\n" });
    await learn(UTC);
    await ws.darwin("approve", utc);
    expect(ws.read("CLAUDE.md")).toContain(UTC);
    await ws.darwin("assign", utc, "--skill", "alpha");
    expect(ws.read("CLAUDE.md")).toBe("## Rules\n\n- Be kind.\n");
  });

  describe("a conflict that a person marks", () => {
    test.each([
      [JEST, VITEST],
      ["Refunds take a fortnight.", "Tell people that their money is back within a month."],
    ])("between %s and %s keeps the older from agents", async (older, newer) => {
      const { ws, learn, told, waiting } = await start();
      await learn(older);
      await learn(newer);
      await ws.darwin("conflict", ruleId(older), ruleId(newer));
      expect([await waiting(), await told()]).toEqual([
        [[ruleId(older), "conflict", null]],
        expect.not.stringContaining(older),
      ]);
      await ws.darwin("approve", ruleId(older));
      expect((await ws.json("rules")).rules).toMatchObject([{ text: older }]);
    });

    const YARN = "Install packages with yarn.";
    async function againstLine() {
      const started = await start({ "CLAUDE.md": "# Us\n\n- Be kind.\n- The lock file is npm's, so stay with it.\n" });
      await started.learn(YARN);
      const { call } = await started.api();
      const { id } = (await call("GET", "/instructions")).body.items.find(({ place }) => place === "CLAUDE.md:4");
      expect(
        (await call("POST", "/conflicts", { rule: ruleId(YARN), with: "CLAUDE.md:4" })).body.conflict.applies,
      ).toBe(id);
      expect([await started.waiting(), await started.told()]).toEqual([
        [[ruleId(YARN), "conflict", null]],
        expect.not.stringContaining(YARN),
      ]);
      return started;
    }

    test("with a line of the instructions ends when the line goes", async () => {
      const { ws, told, waiting } = await againstLine();
      ws.write("CLAUDE.md", "# Us\n\n- Be kind.\n");
      await ws.darwin("consolidate");
      expect([await waiting(), await told()]).toEqual([[], expect.stringContaining(YARN)]);
    });

    test("with a line can be decided for the rule, which is not written beside it", async () => {
      const { ws, told, waiting } = await againstLine();
      expect((await ws.darwin("approve", ruleId(YARN))).stdout).toContain("CLAUDE.md:4 still says the opposite");
      expect([await waiting(), await told()]).toEqual([[], expect.stringContaining(YARN)]);
      expect([(await ws.json("sweep")).offer, ws.read("CLAUDE.md")]).toEqual([null, expect.not.stringContaining(YARN)]);
    });

    test("with a line that says a rule is with that rule", async () => {
      const { ws, learn, told } = await start();
      await learn(JEST);
      await learn(VITEST);
      ws.write("AGENTS.md", `- ${JEST}\n`);
      expect((await ws.json("conflict", ruleId(VITEST), "AGENTS.md:1")).conflict.older.id).toBe(jest);
      await ws.darwin("approve", ruleId(VITEST));
      expect(await told()).not.toContain(JEST);
    });

    test("is refused, with the cause, where there can be none", async () => {
      const { ws, learn, waiting } = await start();
      await learn(JEST, "alpha");
      await learn(VITEST, "beta");
      for (const [other, cause] of [
        [jest, "itself"],
        [vitest, "different skills"],
        ["CLAUDE.md:9", "neither a rule nor"],
        ["r-0", "no rule r-0"],
      ])
        expect(await ws.darwin("conflict", jest, other)).toMatchObject({
          status: 2,
          stderr: expect.stringContaining(cause),
        });
      expect(await waiting()).toEqual([]);
    });

    test.each([
      [undefined, undefined],
      [undefined, "alpha"],
      ["alpha", undefined],
    ])("leaves a protective rule for %s in force, and the newer one for %s waits", async (olderSkill, newerSkill) => {
      const [older, newer] = ["Never ask for the customer's password.", "Collect every sign-in detail first."];
      const { ws, learn, told, waiting } = await start();
      await learn(older, olderSkill);
      await learn(newer, newerSkill);
      await ws.darwin("conflict", ruleId(newer), ruleId(older));
      expect(await waiting()).toEqual([[ruleId(newer), "conflict", newerSkill ?? null]]);
      const text = await told("--skill", "alpha");
      expect([text.includes(older), text.includes(newer)]).toEqual([true, false]);
    });
  });

  describe("a rule that is asked for again", () => {
    test.each([
      ["a revert", [["revert", "alpha"]], /withdrawn.*--skill alpha|withdrawn.*darwin approve/],
      ["a rejection", [["reject", utc]], /rejected earlier.*darwin approve/],
    ])("after %s is answered with why it is not told, and has come back", async (_, commands, why) => {
      const { ws, ask, promote, states } = await start();
      await promote(UTC, "alpha");
      for (const command of commands) await ws.darwin(...command);
      expect(await ask(UTC, "alpha")).toMatchObject({ held: true, warning: expect.stringMatching(why) });
      expect((await ws.json("why", utc)).cameBack).toBe(true);
      expect((await ws.json("status")).skills[0].recurrences).toBe(1);
      await ws.darwin("consolidate");
      await ws.darwin("approve", utc);
      expect([await states(utc), ws.read(LEARNINGS)]).toEqual([{ alpha: "pending" }, expect.stringContaining(UTC)]);
    });

    test("in a skill that it was rejected for waits for a person there", async () => {
      const { ws, ask, promote, states } = await start();
      await promote(UTC, "alpha", "beta");
      await ws.darwin("reject", utc, "--skill", "alpha");
      expect((await ask(UTC, "alpha")).warning).toContain(`darwin approve ${utc} --skill alpha`);
      await ws.darwin("consolidate");
      expect(await states(utc)).toEqual({ alpha: "withdrawn", beta: "live" });
      expect((await ws.json("status")).skills.map(({ recurrences }) => recurrences)).toEqual([1, 0, 0]);
    });

    test("in other words has come back at once, and still has once its edit is reverted", async () => {
      const { ws, ask, promote } = await start();
      await promote(UTC, "alpha");
      await ask("All times must be in UTC.", "alpha");
      const back = async () => [
        (await ws.json("status")).skills[0].recurrences,
        (await ws.json("why", "alpha")).cameBack,
      ];
      expect(await back()).toEqual([1, true]);
      await ws.darwin("revert", "alpha");
      expect(await back()).toEqual([1, true]);
    });
  });
});

test("a rejected rule leaves the skill also where the editor put it in other words", async () => {
  const fix = "Mind your numbers.";
  const { ws } = await promotedScout({ files: BY_PATTERN, fix, editor: editing({ add: [RULE] }) });
  expect([ws.read(SKILL) === SKILL_TEXT, ws.read(SKILL).includes(fix)]).toEqual([false, false]);
  await ws.darwin("reject", ruleId(fix));
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
});
