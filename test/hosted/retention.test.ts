import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { sha256 } from "#core/base";
import { COLLECTIONS } from "#core/store";
import { hostedService } from "../support/hosted.js";
import { obedientScout } from "../support/scripted-model.js";
import { FACT_FILES, QUESTION, researcher } from "../support/scripted-researcher.js";
import { OUTPUTS, timeOn } from "../support/team-days.js";
import {
  ASSERTIONS,
  ERRORS,
  entry,
  LEARNINGS,
  RULE,
  SCOUT,
  SKILL,
  SKILL_TEXT,
  skillFiles,
} from "../support/workspace.js";

const skill = (name, given) => skillFiles(name, { text: SKILL_TEXT.replace(SCOUT, name), cases: 6, ...given });
const JUDGED = [...ASSERTIONS, { id: "cites", check: "Does it cite a source?" }];
const FILES = {
  ...skill(SCOUT, { assertions: JUDGED }),
  ...skill("untested", { cases: 0 }),
  ...skill("watched"),
  ...skill("checked"),
  "darwin.yaml": "samples: 1\nschedule: { consolidation: off, discovery: off }\n",
};
const YEARS_ON = 780;

/** Two teams that do the same. One is never pruned, as it forgets at each tick that a pass was ever made. */
async function twins() {
  const server = await hostedService();
  const teams = [];
  for (const name of ["pruned", "twin"])
    teams.push({ ...(await server.addTeam(name)), store: server.service.team(name) });
  const [pruned, twin] = teams;
  async function both(work) {
    const results = [await work(pruned), await work(twin)];
    await server.service.idle();
    return results;
  }
  return {
    server,
    pruned,
    twin,
    both,
    async alike(work) {
      const [own, others] = await both(work);
      expect(own).toEqual(others);
      return own;
    },
    async tick(...days) {
      for (const day of days) {
        await twin.store.records.transact([{ collection: "pruning", id: "current", body: null, expect: "any" }]);
        await server.tick(timeOn(day));
      }
    },
  };
}

async function sizes({ store: { records, blobs } }) {
  const counts = { blobs: (await blobs.list(undefined)).length };
  for (const name of COLLECTIONS) counts[name] = (await records.query(name, { limit: 9999 })).items.length;
  return counts;
}

/** One more line break makes an output a new one. */
const send = (team, name, kind, number) =>
  team.call("POST", "/outputs", { skill: name, name: `${number}.md`, text: OUTPUTS[kind] + "\n".repeat(number) });

function comment(team) {
  const said = {
    body: "/darwin elsewhere: No numbers. => Number the pages.",
    author_association: "MEMBER",
    user: { login: "tester" },
  };
  const body = JSON.stringify({ action: "created", comment: said });
  const signature = `sha256=${createHmac("sha256", team.github).update(body).digest("hex")}`;
  const headers = { "x-github-event": "issue_comment", "x-github-delivery": "d-1", "x-hub-signature-256": signature };
  return team.hook("github", { body, headers });
}

test("after two years of pruning, a team can do all that one which was never pruned can", async () => {
  const { server, pruned, twin, both, alike, tick } = await twins();
  server.now = timeOn(0);
  await both(async (team) => {
    await team.push(FILES);
    team.github = (await team.call("PUT", "/webhooks/github/secret")).body.secret;
    await team.call("PUT", "/webhooks/outgoing", { url: "https://chat.example/hook" });
    expect((await comment(team)).body.commands).toMatchObject([{ duplicate: false }]);
    await team.call("POST", "/activity", { agent: SCOUT, outcome: "success" }, { "idempotency-key": "k" });
    await team.call("POST", "/routing", { task: "Write a brief" });
    await send(team, SCOUT, "poor", 1);
    // A skill's page shows its last 50, so the first of these is the one that nothing needs.
    for (let number = 101; number <= 151; number++) await send(team, "untested", "good", number);
    await team.correct("No source.");
    await team.correct("No source either.", RULE, "untested");
    await team.run("run");

    // The sweep's backup is of the same files, so this one shares its id.
    await team.run("sweep");
    team.backup = (await team.call("POST", "/backups")).body.id;
    await team.push({ [LEARNINGS]: `${await team.file(LEARNINGS)}- A line that no backup holds.\n` });
    team.away = team.folder();
    await team.away.darwin("sync");
    await team.push({ [LEARNINGS]: (await team.file(LEARNINGS)).replace(/^- A line that no backup holds.*\n/m, "") });

    server.model.agent = researcher();
    const documents = Object.entries(FACT_FILES).map(([name, text]) => ({ name, text }));
    team.brief = (await team.call("POST", "/research", { question: QUESTION, documents })).body.id;
    await server.service.idle();
    server.model.agent = obedientScout;
  });
  const firstLog = sha256(pruned.away.bytes(LEARNINGS));
  await tick(...Array.from({ length: YEARS_ON / 60 + 1 }, (_, n) => n * 60));

  // What nothing needs is gone.
  const [left, all] = await both(sizes);
  const emptied = [
    "activity",
    "editor-answer",
    "judgment",
    "output-by-time",
    "reply",
    "research-page",
    "research-search",
    "routing",
    "run",
  ];
  expect(COLLECTIONS.filter((name) => left[name] === 0 && all[name] > 0)).toEqual(emptied);
  expect(COLLECTIONS.filter((name) => left[name] > 0 && left[name] < all[name])).toEqual([
    "backup",
    "delivery",
    "heard",
    "sweep",
  ]);
  for (const hash of [firstLog, sha256(OUTPUTS.good + "\n".repeat(101))]) {
    await expect(pruned.store.blobs.get(hash)).rejects.toThrow("missing");
    expect(await twin.store.blobs.has(hash)).toBe(true);
  }

  // Every page says the same, and every pointer leads somewhere.
  const { items: trials } = await alike((team) => team.get("/trials"));
  const { corrections } = await alike(async (team) => ({ corrections: (await team.get("/corrections")).items }));
  const pages = [
    ...["/rules", "/boot", "/approvals", "/actions", "/fitness", "/fitness/readings", `/skills/${SCOUT}`],
    ...trials.flatMap(({ id }) => [`/trials/${id}/examples`, `/why/${id}`]),
  ];
  for (const path of pages)
    expect(await alike(async (team) => ({ ...(await team.call("GET", path)), headers: path }))).toMatchObject({
      status: 200,
    });
  await alike(async (team) => {
    const { progress, modelCalls, brief } = await team.get(`/research/${team.brief}`);
    return [progress, modelCalls, brief.claims];
  });
  const failed = (await pruned.get(`/skills/${SCOUT}`)).assertions.flatMap(({ failures }) => failures);
  expect(await pruned.get(`/files/${failed[0].content}`)).toBe(`${OUTPUTS.poor}\n`);
  for (const { snapshot } of (await pruned.get("/backups")).items)
    for (const { hash } of (await pruned.get(`/workspace?snapshot=${snapshot}`)).items)
      expect(await pruned.store.blobs.has(hash)).toBe(true);

  // Nothing old counts as new.
  expect((await comment(pruned)).body.commands).toMatchObject([{ duplicate: true }]);
  await send(pruned, "untested", "good", 101);
  expect((await pruned.run("scoring")).result.scoring.results).toEqual([]);
  expect((await pruned.get("/corrections")).items).toEqual(corrections);

  // A folder that was away for all that time merges from the version that it last shared.
  const merged = await alike(async (team) => {
    team.away.edit(LEARNINGS, (text) => `${text}- Spell out acronyms.\n`);
    team.away.edit(ERRORS, (text) => `${text}\n${entry("2028-02-01", "Too long.", "Keep to a page.", null)}`);
    team.away.edit(SKILL, (text) => text.replace("# Scout", "# The scout"));
    const { conflicts } = await team.away.json("sync");
    return { conflicts, log: team.away.read(LEARNINGS), corrections: (await team.get("/corrections")).items.length };
  });
  expect(merged).toMatchObject({ conflicts: [], corrections: corrections.length + 1 });
  expect([merged.log.includes("acronyms"), merged.log.includes("no backup holds")]).toEqual([true, false]);

  // The approval, the revert and the restore, two years on.
  const texts = (team) => Promise.all([team.file(SKILL), team.file("skills/untested/SKILL.md")]);
  await both((team) =>
    team.call("POST", "/approvals", { target: trials.find(({ waiting }) => waiting).id, decision: "approve" }),
  );
  await both((team) => team.call("POST", "/reverts", { target: SCOUT }));
  expect((await alike(texts)).map((text) => text.includes(RULE))).toEqual([false, true]);
  await both((team) => team.call("POST", `/backups/${team.backup}/restore`));
  expect((await alike(texts)).map((text) => text.includes(RULE))).toEqual([true, false]);

  // A watch and the checks of an action stay open across passes.
  await both(async (team) => {
    for (let number = 1; number <= 6; number++) {
      await send(team, "checked", "poor", number);
      // A trial's id follows from the order of its evidence, so both teams must score in one order.
      await server.service.idle();
    }
    for (const name of ["watched", "checked"]) await team.correct(`No source in ${name}.`, RULE, name);
    await team.run("run");
    for (const error of ["One.", "Two."]) await team.correct(error, "", "watched");
  });
  await tick(YEARS_ON + 6);
  await both((team) => team.correct("Three.", "", "watched"));
  expect(await alike((team) => team.file("skills/watched/SKILL.md"))).toBe(FILES["skills/watched/SKILL.md"]);
  for (const day of [7, 30, 90]) {
    await both(async (team) => {
      for (let number = 1; number <= 6; number++) await send(team, "checked", "good", day + number);
    });
    await tick(YEARS_ON + day);
  }
  const { items: actions } = await alike((team) => team.get("/actions"));
  expect(actions.find(({ agent }) => agent === "checked").checks).toMatchObject(
    [0, 7, 30, 90].map((day) => ({ day, status: "passed" })),
  );

  // A new clone of an old commit has no base to send, and names one that is gone.
  expect(await pruned.store.blobs.has(firstLog)).toBe(false);
  const files = [{ path: LEARNINGS, text: "- From an old clone.\n", ancestors: [firstLog] }];
  expect((await pruned.call("POST", "/workspace", { files })).body.conflicts).toEqual([]);
  expect(await pruned.file(LEARNINGS)).toMatch(/acronyms.*old clone|old clone.*acronyms/s);
  expect(server.log.filter((line) => /Pruning/.test(line))).toEqual([]);
});
