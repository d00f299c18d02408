import { expect, test } from "vitest";
import { CITATION, obedientScout } from "../support/scripted-model.js";
import {
  CHECKLIST,
  correctedScout,
  EVALS,
  promotedScout,
  RULE,
  SCOUT,
  SKILL,
  SKILL_TEXT,
} from "../support/workspace.js";

const HOME = `skills/${SCOUT}`;
const withFiles = (filesOf, count = 6) =>
  JSON.stringify({
    evals: Array.from({ length: count }, (_, i) => ({ prompt: "Brief me on this.", files: filesOf(i) })),
  });
const notes = (count = 6) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`${HOME}/evals/files/${i}.txt`, `Note ${i}\n\`\`\`\n`]));

test("the sandbox gets the skill's reference files and the case's files, and never the checks", async () => {
  const { model, trial } = await promotedScout({
    files: {
      [SKILL]: `${SKILL_TEXT}\n## Style\n\nSee tone.md.\n`,
      [`${HOME}/tone.md`]: "Be dry. Key: AKIAIOSFODNN7EXAMPLE",
      [`${HOME}/references/terms.md`]: "A star is a bookmark.",
      [`${HOME}/README.md`]: "For people.",
      [EVALS]: withFiles((i) => [i % 2 ? `evals/files/${i}.txt` : `files/${i}.txt`, "SKILL.md"]),
      ...notes(),
    },
  });
  expect(trial.sandbox.cases).toBe(6);
  const [{ system, user }] = model.calls;
  expect(system).toMatch(/Be dry\. Key: \[REDACTED\][\s\S]*A star is a bookmark/);
  expect(system).not.toMatch(/For people|all_claims_sourced|Note \d/);
  expect(user).toMatch(/^Brief me on this\.\n\nFile "evals\/files\/(\d)\.txt":\n````\nNote \1\n```\n````$/);
});

test("a changed reference file is tried afresh, and one that doesn't fit is named", async () => {
  const terms = `${HOME}/references/terms.md`;
  const { ws, model } = await correctedScout({
    agent: (skill) => obedientScout(skill.includes("Obey") ? skill : ""),
    files: { [terms]: "Sulk." },
  });
  expect((await ws.run()).verdict).toBe("indecisive");
  ws.write(terms, "Obey.");
  ws.write(`${HOME}/references/vast.md`, "word ".repeat(20_000));
  expect((await ws.darwin("run")).stderr).toContain("references/vast.md did not fit");
  expect(ws.read(SKILL)).toContain(RULE);
  expect(model.calls.at(-1).system).not.toContain("word word");
});

test.each([
  [
    "runs its own script",
    { [SKILL]: `${SKILL_TEXT}\nRun scripts/fetch.py.\n`, [`${HOME}/scripts/fetch.py`]: "" },
    "runs scripts/fetch.py",
  ],
  [
    "runs commands",
    { [SKILL]: SKILL_TEXT.replace("---\n\n", "allowed-tools:\n  - Bash(git:*)\n---\n\nFirst run `git log`.\n\n") },
    "runs shell commands",
  ],
  [
    "has cases with pictures",
    { [EVALS]: withFiles((i) => ["a.png", `files/${i}.txt`]), [`${HOME}/a.png`]: "\x89PNG\0\0\0", ...notes() },
    "a.png, which is not text",
  ],
  ["has cases whose files are missing", { [EVALS]: withFiles((i) => [`../../../${i}.txt`]) }, "which is not in"],
])("a skill that %s is not sandboxed, runs no case, and is told how to mend that", async (_, files, why) => {
  const { ws, model } = await correctedScout({ files });
  const { verdict, reason } = await ws.run();
  const runs = model.calls.filter(({ system }) => !system.startsWith("You write checks"));
  expect([verdict, runs]).toEqual(["not-sandboxed", []]);
  expect(reason).toContain(why);
  expect(reason).toContain('DARWIN_MODEL="command:');
});

test("so is one whose replies reach for tools, unless the settings say that it needs none", async () => {
  const { ws } = await correctedScout({ agent: (skill) => `I don't have access to the web. ${obedientScout(skill)}` });
  expect(await ws.run()).toMatchObject({
    verdict: "not-sandboxed",
    reason: expect.stringContaining("asked for a tool in 12 of 12"),
  });
  ws.edit("darwin.yaml", (text) => `${text}withoutTools: ${SCOUT}\n`);
  expect(await ws.run()).toMatchObject({ verdict: "promoted", modelCalls: 0 });
});

// Scripted: an agent's CLI that works from the files in its folder, writes its brief to one, and says nothing.
const AGENT = `
[ -e ${CHECKLIST} ] || [ -e ${EVALS} ] || [ -e shared/ERRORS.md ] && exit 3
note=$(grep -o '${HOME}/evals/files/.*') && cat "$note" > /dev/null || exit 4
sh ${HOME}/scripts/fetch.sh > brief.md
grep -qF '[Source:' ${SKILL} && echo 'The project has 180K stars ${CITATION}.' > brief.md
rm keep.txt
`;

test("with an agent's own CLI the files that it changes are scored, and the user's folder gets only the edit", async () => {
  const { ws } = await correctedScout({
    files: {
      [SKILL]: `${SKILL_TEXT}\n## Steps\n\nRun scripts/fetch.sh.\n`,
      [`${HOME}/scripts/fetch.sh`]: "echo The project has 180K stars.",
      [EVALS]: withFiles((i) => [`evals/files/${i}.txt`], 5),
      [CHECKLIST]: JSON.stringify({
        assertions: [
          { id: "sourced", type: "figures-sourced" },
          { id: "opens", type: "starts-with", value: "The project" },
        ],
      }),
      ...notes(5),
      "agent.sh": AGENT,
      "keep.txt": "mine",
    },
  });
  ws.env = { ...ws.env, PATH: process.env.PATH, DARWIN_MODEL: "command:sh agent.sh" };
  const others = () => ws.files(/^(?:\.darwin|shared|reports)\/|SKILL\.md$/);
  const before = others();
  expect(await ws.run()).toMatchObject({
    verdict: "promoted",
    trial: { sandbox: { before: 50, after: 100 }, edit: { wrote: ["brief.md", "keep.txt"] } },
  });
  expect(others()).toEqual(before);
});

test("commandSeconds stops a command that hangs, and the trial says so", async () => {
  const { ws } = await correctedScout({ files: { "darwin.yaml": "commandSeconds: 1\n" } });
  ws.env = { ...ws.env, PATH: process.env.PATH, DARWIN_MODEL: "command:echo x > litter.txt; sleep 600" };
  expect(await ws.run()).toMatchObject({ verdict: "failed", reason: expect.stringContaining("commandSeconds") });
  expect([ws.has("litter.txt"), ws.read(SKILL)]).toEqual([false, SKILL_TEXT]);
});

test("an editor with tools can't read the held-out cases", async () => {
  const { ws } = await correctedScout({
    fix: "",
    files: {
      "editor.sh": `cat > /dev/null; echo "{\\"diagnosis\\": \\"$(ls ${HOME} | xargs)\\", \\"add\\": [\\"${RULE}\\"]}"`,
    },
  });
  ws.env = {
    ...ws.env,
    PATH: process.env.PATH,
    DARWIN_EDITOR_MODEL: "command:sh editor.sh; test ! -e skills/*/evals/evals.json",
  };
  const { verdict, trial } = await ws.run();
  expect([verdict, trial.edit.diagnosis]).toEqual(["promoted", expect.not.stringContaining("checklist")]);
});
