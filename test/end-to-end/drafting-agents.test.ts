import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bareDesk, DESK, deskAgent } from "../support/bare-skill.js";
import { haveChat } from "../support/chats.js";
import { briefIn, scriptedModel } from "../support/scripted-model.js";
import { scratchFolder, workspace } from "../support/workspace.js";

const SKILL = "skills/commit/SKILL.md";
const TEXT = "---\nname: commit\ndescription: Makes a change and commits it.\n---\n\n- Run `git commit` when done.\n";
// Code could read this as a rule about the reply.
const RULE = 'Start every message with "feat:".';
const PREFIXED = { id: "prefixed", type: "not-runs", value: "git commit", withoutMessage: "^feat:" };
const PARTS = "basket coupon invoice ledger login parcel refund search stock supplier tariff voucher".split(" ");
const VERBS =
  "Document,Simplify,Add types to,Reformat,Write tests for,Shorten,Split up,Profile,Harden,Add logging in,Modernise,Lint".split(
    ",",
  );
const MONDAY = "2026-03-23T10:00:00Z";

/**
 * Scripted: writes `check` for each rule, chooses the requests that match `whole`, excuses the names in `needless`, and
 * otherwise answers as `rest`.
 */
function editor({ check = PREFIXED, whole = /./, needless = [], rest = () => "Done." } = {}) {
  const examples = { pass: [[{ run: "git commit -m 'feat: a'" }]], fail: [[{ run: "git commit -m a" }]] };
  return (system, user) => {
    if (system.startsWith("You write checks"))
      return JSON.stringify({
        checks: briefIn(user).rules.map(({ number }) => ({ rule: number, check, ...examples })),
      });
    if (system.startsWith("You tell which names"))
      return JSON.stringify({ tasks: briefIn(user).tasks.map(({ number }) => ({ number, names: needless })) });
    if (!system.startsWith("You choose test inputs")) return rest(system, user);
    return JSON.stringify({
      chosen: briefIn(user).requests.flatMap((each) => (whole.test(each.text) ? each.number : [])),
    });
  };
}
const inputs = (prompts) => prompts.map((prompt, index) => `Input ${index + 1}: ${prompt}`).join("\n");
const sentTo = (model) => model.calls.map(({ user }) => user).join("\n");

// Scripted: an agent that commits, with the prefix only if its skill asks, and never says its message.
const agentLoggingTo = (log) => `tee -a '${log}' | grep 'feat:' >/dev/null && prefix='feat: '
git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m "$prefix"change
echo I made the change and committed it.`;

async function repository(script) {
  const model = await scriptedModel({ agent: editor(), ...script });
  const log = join(scratchFolder(), "asked");
  const ws = workspace(
    {
      [SKILL]: TEXT,
      "darwin.yaml": "samples: 1\n",
      "agent.sh": agentLoggingTo(log),
      "README.md":
        "[![build](badge.svg)](ci)\nA till for shops. Key: AKIAIOSFODNN7EXAMPLE\n<private>For Acme.</private>\n",
      "package.json": JSON.stringify({ scripts: { test: "node --test" }, dependencies: { leftpad: "1" } }),
      ...Object.fromEntries(PARTS.map((part) => [`src/${part}.js`, ""])),
      ".env": "password=plugh",
      "dump.sql": "",
    },
    {
      ...model.env,
      PATH: process.env.PATH,
      DARWIN_MODEL: "command:sh agent.sh",
      DARWIN_EDITOR_MODEL: "openai:scripted",
    },
  );
  symlinkSync(".env", ws.path("requirements.txt"));
  ws.git("init");
  ws.git("add", ".");
  ws.git("commit", "-m", "Start");
  ws.write(".gitignore", "*.sql\n");
  ws.write("untracked.js", "");
  await ws.correct("The commit had no prefix.", RULE, "commit");
  return { ws, model, asked: () => readFileSync(log, "utf8") };
}

test("a rule about commit messages is checked on the commit, with cases that fit the repository", async () => {
  const fitting = PARTS.map((part, index) => `${VERBS[index]} src/${part}.js.`);
  const { ws, model, asked } = await repository({
    agent: editor({ whole: /\.js/ }),
    caseWriter: (user) => inputs(user.includes("has no src/cart.js") ? fitting : ["Speed up src/cart.js.", fitting[0]]),
  });
  for (const text of ["Rename the total in ./src/ledger.js", "yes, go on", "Mend lib/gone.js"])
    await ws.darwin("request", "--skill", "commit", text);
  const { draft } = (await ws.run()).trial;
  expect(draft.assertions).toMatchObject([{ ...PREFIXED, fix: RULE, failed: 11 }]);
  expect(draft.cases.map(({ prompt }) => prompt)).toEqual([
    "Rename the total in ./src/ledger.js",
    ...fitting.slice(0, 11),
  ]);
  expect(draft.notes).toEqual([
    expect.stringContaining("real cases have not been run"),
    expect.stringContaining("2 of 3 real requests"),
  ]);
  expect(asked()).toContain(fitting[0]);
  expect(asked()).not.toContain("Rename the total");

  const { project } = briefIn(model.calls.find(({ role }) => role === "caseWriter").user);
  expect(project.files).toContain("src/basket.js");
  expect(project.openings).toMatchObject({
    "README.md": expect.stringMatching(/^A till for shops/),
    "package.json": '{"scripts":{"test":"node --test"}}',
  });
  expect(sentTo(model)).not.toMatch(/plugh|AKIA|Acme|dump\.sql|untracked/);
  expect(project.files).not.toContain(".env");

  expect((await ws.darwin("review")).stdout).toContain("withoutMessage ^feat:");
  expect((await ws.json("review", "--yes")).skills[0]).toMatchObject({
    verdict: "promoted",
    trial: { sandbox: { wins: 12 } },
  });
  expect(ws.read(SKILL)).toContain(`- ${RULE}\n`);
  expect(asked()).toContain("Rename the total");
}, 60_000);

test("a case may name a file to be created, or a product, but no path outside the project", async () => {
  const { ws } = await repository({
    agent: editor({ needless: ["src/tax.js", "Node.js", "src/fees.js", "../notes.md"] }),
    caseWriter: () => inputs(["Create src/fees.js for card fees.", "Move src/gone.js to src/fees.js."]),
  });
  for (const text of ["Add src/tax.js, for Node.js 20", "Mend src/lost.js on Node.js", "Write it up in ../notes.md"])
    await ws.darwin("request", "--skill", "commit", text);
  expect((await ws.run()).trial.draft.cases.map(({ prompt }) => prompt)).toEqual([
    "Add src/tax.js, for Node.js 20",
    "Create src/fees.js for card fees.",
  ]);
}, 60_000);

test("a skill that this model can't run still gets its action check, once, and no cases", async () => {
  const model = await scriptedModel({ agent: editor() });
  const ws = workspace({ [SKILL]: TEXT }, model.env);
  await ws.correct("The commit had no prefix.", RULE, "commit");
  expect(await ws.run()).toMatchObject({
    verdict: "not-sandboxed",
    reason: expect.stringContaining("runs shell commands"),
    modelCalls: 1,
    trial: { draft: { assertions: [{ ...PREFIXED, failed: null }], cases: [] } },
  });
  await ws.darwin("review", "--yes");
  expect(JSON.parse(ws.read("skills/commit/checklist.json")).assertions).toMatchObject([{ ...PREFIXED, fix: RULE }]);
  expect(await ws.run()).toMatchObject({ modelCalls: 0, trial: { draft: null } });
});

test("an action check that fails its own examples is not drafted, and no check of the reply takes its place", async () => {
  const model = await scriptedModel({ agent: editor({ check: { ...PREFIXED, withoutMessage: "^fix:" } }) });
  const ws = workspace({ [SKILL]: TEXT }, model.env);
  await ws.correct("The commit had no prefix.", RULE, "commit");
  expect(await ws.run()).toMatchObject({ verdict: "not-sandboxed", trial: { draft: null } });
});

test("with no sign that a skill needs tools, the editor may still find that a rule is about an action", async () => {
  const { ws } = await bareDesk({
    agent: editor({ rest: deskAgent }),
    correction: ["--fix", "Commits are prefixed with feat."],
    assertionWriter: () => JSON.stringify({ assertions: [], actions: [1] }),
  });
  const { assertions, notes } = (await ws.run()).trial.draft;
  expect(assertions.filter(({ basis }) => basis === "correction")).toMatchObject([{ ...PREFIXED, failed: null }]);
  expect(notes).toEqual([expect.stringContaining("prefixed was not tried")]);
});

async function deskWithChats(agent) {
  const { ws, model } = await bareDesk({ agent });
  haveChat(ws, "with", MONDAY, [
    { user: "Hello there, how are you?" },
    { say: "Well." },
    { user: `Answer ${ws.root}/mail/kettle.txt from ann@example.com` },
    { skill: `shop:${DESK}` },
    { run: "ls" },
    { say: "Shall I send it?" },
    { user: "yes, go on" },
    { say: "Sent." },
  ]);
  haveChat(ws, "without", MONDAY, [{ user: "Answer the tax office." }, { say: "Done." }]);
  await ws.darwin("learn", "--yes");
  model.calls.length = 0;
  return { ws, model };
}
const realIn = ({ trial }) => trial.draft.cases.flatMap(({ origin, prompt }) => (origin === "real" ? prompt : []));

test("prompts from chats that loaded the skill are cases if they stand alone, until the yes is taken back", async () => {
  const { ws, model } = await deskWithChats(editor({ whole: /^Answer/, rest: deskAgent }));
  expect(realIn(await ws.run())).toEqual([expect.stringMatching(/^Answer mail\/kettle\.txt from [^@]+$/)]);
  expect(sentTo(model)).not.toContain("tax office");
  expect(JSON.stringify(ws.files())).not.toContain("kettle");

  await ws.darwin("learn", "--stop");
  model.calls.length = 0;
  await ws.correct("Jargon.", 'Never say "leverage".', DESK);
  const after = await ws.run();
  expect([realIn(after), after.trial.draft.notes]).toEqual([[], [expect.stringContaining("have not agreed")]]);
  expect(sentTo(model)).not.toMatch(/kettle|go on/);
});

test("no prompt is taken from a chat when the editor gives no usable choice", async () => {
  const { ws } = await deskWithChats(deskAgent);
  await ws.darwin("request", "--skill", DESK, "Can I pay by cheque?");
  expect(realIn(await ws.run())).toEqual(["Can I pay by cheque?"]);
});
