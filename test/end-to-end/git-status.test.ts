import { mkdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { hostedService } from "../support/hosted.js";
import { git, skillFiles, workspace } from "../support/workspace.js";

const HARVEST = "reports/harvest-2026-03-30.md";
const OWN = ["reports/harvest-plan.md", "reports/harvest-2026-03-30-notes.md", "reports/research/brief.md"];

const changedIn = (folder) => git(folder, "status", "--short", "-uall").split("\n").filter(Boolean).sort();
const reportsIn = (folder) => changedIn(folder).filter((line) => /report/i.test(line));

function committed(ws) {
  ws.git("init");
  ws.git("add", "--all");
  ws.git("commit", "--allow-empty", "--message", "Start");
  return ws;
}

async function writeReports(ws, folder = ".") {
  // A report of verification takes some activity to measure.
  await ws.darwin("activity", "--agent", "scout", "--outcome", "success", "--workspace", folder);
  for (const command of ["run", "verify"])
    expect(await ws.darwin(command, "--workspace", folder)).toMatchObject({ status: 0 });
  expect([HARVEST, "reports/DARWIN_REPORT.md"].map((path) => ws.has(`${folder}/${path}`))).toEqual([true, true]);
}

test("with nothing to learn, the everyday commands leave git's status empty", async () => {
  const ws = committed(workspace(skillFiles()));
  ws.env.HOME = ws.env.XDG_CONFIG_HOME;
  for (const command of ["doctor", "learn", "connect claude-code", "run", "status", "mistakes"]) {
    await ws.darwin(...command.split(" "));
    expect(changedIn(ws.root), command).toEqual([]);
  }
});

test.each(["the top", "a subfolder", "a worktree", "a linked folder"])(
  "in %s, Darwin's reports are out of git's status, and people's are in it",
  async (layout) => {
    const ws = committed(workspace({ ".gitignore": "dist/\n" }));
    const folder = { "a subfolder": "apps/[shop]", "a worktree": "tree" }[layout] ?? ".";
    if (layout === "a worktree") ws.git("worktree", "add", folder);
    if (layout === "a linked folder") {
      mkdirSync(ws.path("docs/reports"), { recursive: true });
      symlinkSync("docs/reports", ws.path("reports"));
      committed(ws);
    }
    for (const path of OWN) ws.write(`${folder}/${path}`, "Ours.\n");
    const before = reportsIn(ws.path(folder));
    await writeReports(ws, folder);
    expect([before.length, reportsIn(ws.path(folder)), ws.read(".gitignore")]).toEqual([3, before, "dist/\n"]);
    const excluded = ws.read(".git/info/exclude");
    await ws.at("2026-03-31T09:00:00Z").darwin("run", "--workspace", folder);
    expect(ws.read(".git/info/exclude")).toBe(excluded);
  },
);

test("a tracked report stays tracked, and .gitignore can ask for all of them", async () => {
  const ws = workspace(skillFiles());
  await writeReports(ws);
  await committed(ws).correct("No source.");
  await ws.darwin("run");
  expect(reportsIn(ws.root)).toEqual([` M ${HARVEST}`, "?? reports/.gitattributes"]);
  ws.write(".gitignore", "!reports/harvest-*.md\n");
  await ws.at("2026-03-31T09:00:00Z").darwin("run");
  expect(reportsIn(ws.root)).toContain("?? reports/harvest-2026-03-31.md");
});

test("a team's reports are hidden when they are pulled, and go on being synced both ways", async () => {
  const team = await (await hostedService()).addTeam();
  const ws = committed(team.folder(skillFiles()));
  const { report } = await ws.json("run");
  expect([ws.has(report), reportsIn(ws.root)]).toEqual([true, []]);
  ws.edit(report, (text) => `${text}\nRead by the team.\n`);
  expect(await ws.json("sync")).toMatchObject({ pushed: [report], ignored: [] });
});
