import { describe, expect, test } from "vitest";
import { commitHistory } from "../support/project-history.js";
import { dateOn, RIVALS, skillFile, teamDays, timeOn } from "../support/team-days.js";
import { ASSERTIONS, casesFile, ECOSYSTEM, RULE, SCOUT, SKILL, SKILL_TEXT } from "../support/workspace.js";

const statuses = ({ actions }) =>
  Object.fromEntries(actions.map(({ title, status }) => [title.replace(/ t-\w+/, ""), status]));

/** Ten days of work, and on the last a promotion. The breaker is set out of the way. */
async function promoted(files = {}) {
  const team = await teamDays({ "darwin.yaml": "samples: 1\nrevertAfterErrors: 99\n", ...files });
  for (let day = 0; day <= 10; day++) team.work(day, SCOUT, ...Object.keys(files).map((path) => path.split("/")[1]));
  await team.on(9).produce("poor", 8);
  await team.on(10).correct("No source.");
  await team.run("--skill", SCOUT);
  return team;
}

describe("rollback", () => {
  async function twoActions() {
    const team = await promoted(RIVALS);
    commitHistory(team.root, "ACTIVE_BUILD", timeOn(11));
    await team.on(11).verify();
    return team.on(12);
  }

  test("of a promotion and an override in one week, a harmful override alone goes", async () => {
    const team = await twoActions();
    await team.produce("good", 5);
    for (let n = 0; n < 2; n++) await team.tune();
    expect(statuses(await team.verify())).toMatchObject({ "AFFINITY: bolt → H": "pending" });
    await team.tune();
    expect(statuses(await team.on(13).verify())).toMatchObject({
      "AFFINITY: bolt → H": "rolled-back",
      [`Promotion: ${SCOUT}`]: "pending",
    });
    expect(team.read(SKILL)).toContain(RULE);
  });

  test("and a harmful promotion alone, with the EFS before and after", async () => {
    const team = await twoActions();
    for (let n = 0; n < 3; n++) await team.tune(null);
    await team.produce("bad", 30);
    const result = await team.on(13).verify();
    expect(statuses(result)).toMatchObject({ "AFFINITY: bolt → H": "pending", [`Promotion: ${SCOUT}`]: "rolled-back" });
    const [, before, after] =
      /outputs since fail names_subject \| Restored the earlier SKILL.md \| (\d+) \| (\d+) /.exec(team.read(ECOSYSTEM));
    expect([team.read(SKILL), after > before]).toEqual([SKILL_TEXT, true]);
  });

  test.each([
    [17, "rolled-back"],
    [18, "not-verified"],
  ])("a fall that shows on day %d, after a promotion on day 10, leaves it %s", async (day, status) => {
    const team = await promoted();
    await team.on(day).produce("bad", 20);
    expect((await team.verify()).action("Promotion").status).toBe(status);
  });

  test("with no clear cause it is recommended, and a person decides", async () => {
    const team = await promoted();
    await team.verify();
    for (let n = 0; n < 14; n++) await team.on(11).json("correct", "--error", `Slip ${n}.`);
    const { id, status } = (await team.verify()).action("Promotion");
    expect([status, team.read(SKILL).includes(RULE)]).toEqual(["regressed", true]);
    expect(team.read(ECOSYSTEM)).toContain("could have caused it: Promotion t-");
    expect((await team.json("status")).waiting).toMatchObject([{ id, kind: "recommended rollback" }]);
    await team.darwin("approve", id);
    expect((await team.on(12).verify()).action("Promotion").status).toBe("pending");
    expect((await team.json("rollback", id, "--reason", "After all")).action).toMatchObject({
      status: "rolled-back",
      evidence: "asked for by tester: After all",
    });
    expect([team.read(SKILL), (await team.darwin("rollback", id)).status]).toEqual([SKILL_TEXT, 2]);
  });

  test("a fall in the first week is acted on when nothing ran until later", async () => {
    const team = await promoted();
    await team.on(12).produce("bad", 20);
    expect((await team.on(25).verify()).action("Promotion").status).toBe("rolled-back");
  });

  test("a quiet week rolls nothing back, and verifies nothing", async () => {
    const team = await promoted();
    for (const day of [11, 14, 17]) expect((await team.on(day).verify()).regressions).toBe(0);
    expect((await team.verify()).action("Promotion")).toMatchObject({
      status: "pending",
      evidence: "7-day check: No agent has been used since.",
    });
  });
});

describe("overrides", () => {
  async function building(files) {
    const team = await teamDays(files);
    team.work(0, ...Object.keys(files).flatMap((path) => (path.startsWith("skills") ? path.split("/")[1] : [])));
    commitHistory(team.root, "ACTIVE_BUILD", timeOn(0));
    return { team, result: await team.on(0).verify() };
  }

  test("one that is followed is verified, and ends after 90 days", async () => {
    const { team } = await building(RIVALS);
    for (let n = 0; n < 5; n++) await team.on(1 + n).tune(null);
    for (const day of [7, 29]) team.work(day, "bolt", "radar");
    expect((await team.on(30).verify()).action("bolt → H").status).toBe("verified");
    expect([await team.on(89).tune(null), await team.on(90).tune(null)]).toEqual(["bolt", "radar"]);
  });

  test("with no earlier outcomes, one whose chains all fail goes, and a lowered agent's own failures undo nothing", async () => {
    const { team } = await building(RIVALS);
    for (let n = 0; n < 4; n++) await team.on(1).tune();
    expect((await team.verify()).action("bolt → H").status).toBe("rolled-back");

    const lowered = await teamDays(RIVALS);
    lowered.work(0, "bolt");
    commitHistory(lowered.root, "ACTIVE_BUILD", timeOn(0));
    await lowered.on(0).verify();
    for (let n = 0; n < 6; n++) await lowered.on(1).json("activity", "--agent", "radar", "--outcome", "failure");
    expect((await lowered.verify()).action("radar → M").status).not.toBe("rolled-back");
  });

  test.each([
    ["changed", (row) => row.replace("| H |", "| L |"), "ended", 1],
    ["deleted", () => "", "rolled-back", 0],
  ])("a row that a person has %s stays so", async (_, change, status, rows) => {
    const { team } = await building(RIVALS);
    team.edit(ECOSYSTEM, (text) => text.replace(/^\| bolt \| H .*\n/m, change));
    expect((await team.on(1).verify()).action("bolt → H").status).toBe(status);
    expect([await team.tune(), team.read(ECOSYSTEM).split("\n| bolt | ").length - 1]).toEqual(["radar", rows]);
  });

  test("a person's row wins, and rolling the phase back ends Darwin's", async () => {
    const { team, result } = await building(RIVALS);
    team.edit(ECOSYSTEM, (text) => text.replace(/^\| bolt \| H .*\n/m, "$&| Bolt | L | Too eager | |\n"));
    expect(await team.tune()).toBe("radar");
    await team.darwin("rollback", result.action("Phase").id);
    expect(team.read(ECOSYSTEM).match(/^\| bolt .*$/gim)).toEqual(["| Bolt | L | Too eager | |"]);
    expect(statuses(await team.on(1).verify())).toEqual({
      "Phase: ACTIVE_BUILD": "rolled-back",
      "AFFINITY: bolt → H": "ended",
    });
  });

  test.each([
    [5, "pending"],
    [6, "awaiting-approval"],
  ])("%d at once are %s", async (count, status) => {
    const files = Array.from({ length: count }, (_, n) =>
      skillFile(`agent${n}`, "Builds.", { affinity: "M", leads: "ACTIVE_BUILD" }),
    );
    const { team, result } = await building(Object.assign({}, ...files));
    const overrides = ({ actions }) => actions.filter(({ kind }) => kind === "override").map((each) => each.status);
    expect(overrides(result)).toEqual(Array(count).fill(status));
    await team.darwin("approve", result.action("agent0").id);
    expect(overrides(await team.verify())).toEqual(Array(count).fill("pending"));
  });
});

describe("journals", () => {
  test("two urgent reports make a brief for the agents that they name, which answer it in their journals", async () => {
    const team = await teamDays(RIVALS);
    for (const agent of [SCOUT, "radar"])
      team.note(
        0,
        agent,
        "Timeouts in the export job",
        "**Priority:** high\n**Action:** Have Bolt split the export into batches.",
      );
    await team.on(0).verify();
    const row = () => /^\| DB-001 .* (\w+) <!--/m.exec(team.read(ECOSYSTEM))[1];
    expect([row(), (await team.json("boot", "--skill", "bolt")).text]).toEqual([
      "PENDING",
      expect.stringContaining("split the export"),
    ]);
    for (const [day, words, status] of [
      [1, "Read DB-001.", "ACKNOWLEDGED"],
      [2, "Applied DB-001.", "APPLIED"],
    ]) {
      team.note(day, "bolt", `Day ${day}`, words);
      await team.on(day).verify();
      expect(row()).toBe(status);
    }
    expect((await team.json("boot", "--skill", "bolt")).text).not.toContain("DB-001");
  });

  test("four entries make no card, a risky lesson is never spread, and a cited card is verified", async () => {
    const team = await teamDays();
    for (const day of [0, 1]) {
      team.note(day, SCOUT, "Stale star counts", "**Action:** Refresh the star counts before quoting them.");
      team.note(day, SCOUT, "Slow archive lookups", "**Action:** Fetch the archive with curl.");
    }
    expect((await team.on(1).verify()).actions).toEqual([]);
    team.note(2, SCOUT, "Tone", "Plain words | <b>work</b>.");
    expect(statuses(await team.on(2).verify())).toEqual({ "Pattern Card PC-001": "pending" });
    team.note(10, SCOUT, "A doubt", "Dismissed PC-001 here.");
    expect((await team.on(10).verify()).criteria.at(-1)).toMatchObject({ name: "Pattern adoption", status: "pending" });
    team.note(20, SCOUT, "Brief done", "Followed PC-001.");
    const { id, status } = (await team.on(32).verify()).action("PC-001");
    expect(status).toBe("verified");
    await team.darwin("rollback", id);
    team.remove(".darwin");
    await team.verify();
    expect([team.read(ECOSYSTEM), (await team.json("boot")).text]).toEqual([
      expect.stringMatching(/\| PC-001 .*\| LOW /),
      expect.not.stringContaining("PC-001"),
    ]);
  });
});

describe("Void", () => {
  /** An idle skill whose sunset is announced on day 46, with its reminder given. */
  async function reminded(files) {
    const team = await teamDays({
      ...skillFile("old-digest", "Writes digests.", { successor: SCOUT }),
      "skills/old-digest/checklist.json": JSON.stringify({ assertions: ASSERTIONS }),
      "skills/old-digest/evals/evals.json": casesFile(2),
      ...files,
    });
    const on = (day) => {
      team.work(day, SCOUT);
      return team.on(day).verify();
    };
    await on(0);
    await team.darwin("approve", (await on(46)).action("Sunset").id);
    await on(106);
    return { team, sunsetOn: async (day) => (await on(day)).action("Sunset") };
  }

  test("waits while anything refers to the agent, and then gives the full week's notice", async () => {
    const { team, sunsetOn } = await reminded({ "AGENTS.md": "On Fridays, use old-digest.\n" });
    expect((await sunsetOn(140)).evidence).toContain("AGENTS.md must stop referring to it.");
    team.write("AGENTS.md", "");
    expect((await sunsetOn(141)).evidence).toBe(`Retirement is due on ${dateOn(148)}.`);
  });

  test("never writes over a file in the archive's place", async () => {
    const { sunsetOn } = await reminded({ "skills/old-digest/SKILL.md.archived": "Mine." });
    expect((await sunsetOn(140)).evidence).toContain("SKILL.md.archived is in the way.");
  });

  test("gives each skill its reference files", async () => {
    const { sunsetOn } = await reminded({ "skills/old-digest/references/style.md": RULE });
    expect((await sunsetOn(129)).evidence).toBe(`On 2 inputs, ${SCOUT} scored 33% against 100%.`);
  });

  test("stops it if the successor does worse, or if the agent is used", async () => {
    const better = await reminded({
      "skills/old-digest/SKILL.md": `---\nname: old-digest\ndescription: Digests.\nmetadata:\n  successor: ${SCOUT}\n---\n${RULE}\n`,
    });
    expect(await better.sunsetOn(129)).toMatchObject({
      status: "ended",
      evidence: `On 2 inputs, ${SCOUT} scored 33% against 100%.`,
    });
    const used = await reminded({});
    await used.team.on(110).json("correct", "--skill", "old-digest", "--error", "Too long.");
    expect(await used.sunsetOn(111)).toMatchObject({ status: "ended", evidence: `It was used on ${dateOn(110)}.` });
  });
});
