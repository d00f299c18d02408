// A guard that demands a command has the agent run it, so one that someone else wrote waits for "darwin trust".
import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { sharedRepository } from "../support/clones.js";
import { checklist, PNPM_ONLY, STANDING, TESTED } from "../support/guards.js";
import { claudeCode } from "../support/hooks.js";
import { hostedScout } from "../support/hosted.js";
import { workspace } from "../support/workspace.js";

const demanding = (id) => ({ ...TESTED, id, value: `make ${id}` });

/** The guards that send the agent back after an edit, and those that it says are waiting. */
async function endTurn(claude) {
  await claude.say("Edit it.");
  const { news = "" } = await claude.attempt("Write", { file_path: "a.ts", content: "x" });
  const { blocked = "" } = await claude.reply();
  return {
    held: [...blocked.matchAll(/\((\w+)\)\n/g)].map(([, id]) => id),
    waiting: /"darwin trust" to turn on: (.*)\./.exec(news)?.[1],
  };
}

test("one that is there at connect or is written here holds, and one that git brings waits", async () => {
  const { first, clone } = await sharedRepository({
    [STANDING]: checklist(demanding("old")),
    ".gitignore": ".claude\n",
  });
  const ws = clone();
  expect((await ws.darwin("connect", "claude-code")).stdout).toMatch(/now trusted:\n.*old: .*"make old"/);
  const claude = await claudeCode(ws);
  expect(await endTurn(claude)).toEqual({ held: ["old"] });

  const guards = [demanding("old"), demanding("pulled"), PNPM_ONLY];
  first.write(STANDING, checklist(...guards));
  first.push();
  ws.git("pull", "origin", "main");
  expect(await endTurn(claude)).toEqual({ held: ["old"], waiting: "pulled" });
  expect((await claude.attempt("Bash", { command: "npm ci" })).permission).toBe("deny");
  expect((await ws.darwin("doctor")).stdout).toMatch(/pulled in .agents\/checklist.json came by git/);

  // No hook sees the first of these before it has been committed and pushed.
  ws.write(STANDING, checklist(...guards, demanding("committed")));
  ws.push();
  ws.write(STANDING, checklist(...guards, demanding("committed"), demanding("saved")));
  await ws.darwin("connect", "claude-code");
  expect(await endTurn(claude)).toEqual({ held: ["old", "committed", "saved"], waiting: "pulled" });

  expect((await ws.json("trust")).guards).toMatchObject([{ checklist: STANDING, id: "pulled" }]);
  expect(await endTurn(claude)).toEqual({ held: ["old", "pulled", "committed", "saved"] });
});

test("a trusted guard that git rewords waits again, also when its branch is squashed here", async () => {
  const { first, clone } = await sharedRepository({ [STANDING]: checklist(TESTED) });
  const ws = clone();
  const claude = await claudeCode(ws);
  first.write(STANDING, checklist({ ...TESTED, fix: "Run ./other.sh first." }));
  first.push();
  ws.git("fetch");
  ws.git("checkout", "origin/main", "--", STANDING);
  ws.git("commit", "--message", "Squashed");
  expect(await endTurn(claude)).toEqual({ held: [], waiting: "tested" });
  for (const command of ["status", "guard"])
    expect((await ws.darwin(command)).stderr).toMatch(/tested.* off .*"darwin trust"/);
});

test("one that is saved in a repository with no commit holds", async () => {
  const ws = workspace();
  ws.git("init");
  const claude = await claudeCode(ws);
  ws.write(STANDING, checklist(TESTED));
  expect(await endTurn(claude)).toEqual({ held: ["tested"] });
});

test("one that git brings behind a link waits too", async () => {
  const prepare = (first) => symlinkSync("config", first.path(".agents"));
  const { first, clone } = await sharedRepository({ "config/checklist.json": checklist() }, { prepare });
  const ws = clone();
  const claude = await claudeCode(ws);
  first.write(STANDING, checklist(TESTED));
  first.push();
  ws.git("pull", "origin", "main");
  expect(await endTurn(claude)).toEqual({ held: [], waiting: "tested" });
});

test("one that a sync brings waits, and the team's other guards hold at once", async () => {
  const { team } = await hostedScout();
  const ws = team.folder();
  const claude = await claudeCode(ws);
  await team.push({ [STANDING]: checklist(PNPM_ONLY, TESTED) });
  await ws.darwin("sync");
  expect(await endTurn(claude)).toEqual({ held: [], waiting: "tested" });
  expect((await claude.attempt("Bash", { command: "npm ci" })).permission).toBe("deny");
  expect(await ws.darwin("trust")).toMatchObject({ status: 0 });
  expect(await endTurn(claude)).toEqual({ held: ["tested"] });
});
