// The real Claude Code makes the chats and replays them, offline, on a scripted model.
import { execFile } from "node:child_process";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ROOT } from "../support/built.js";
import { installer, PACKAGES, PNPM, PNPM_LESSON } from "../support/replays.js";
import { scriptedLearner } from "../support/scripted-learner.js";
import { scriptedModel } from "../support/scripted-model.js";
import { scratchFolder, workspace } from "../support/workspace.js";
import { CLIENTS, PROGRAMS, runToEnd } from "./support/clients.js";

test("a rule from Claude Code's own transcripts is proved through claude -p, and offered for CLAUDE.md", async () => {
  const agent = (system, user, replay) => (replay?.history.length === 0 ? installer(system, user) : "Done.");
  const [model, learner] = [
    await scriptedModel({ provider: "anthropic", agent }),
    await scriptedLearner([PNPM_LESSON]),
  ];
  const ws = workspace(
    {
      "CLAUDE.md": "# Shop\n\n- Take whatever installer comes first to mind.\n",
      "bin/npm": "#!/bin/sh\necho ran >> ran.txt\n",
    },
    { ...learner.env, HOME: scratchFolder(), DARWIN_MODEL: "command:claude -p", DARWIN_NOW: undefined },
  );
  await promisify(execFile)("chmod", ["+x", ws.path("bin/npm")]);
  ws.env.PATH = `${ws.path("bin")}:${PROGRAMS}:${dirname(process.execPath)}:/usr/bin:/bin`;
  CLIENTS["claude-code"].setUp(ws, model.env.ANTHROPIC_BASE_URL);
  for (const name of PACKAGES.slice(0, 5)) await CLIENTS["claude-code"].chat(ws, `Add ${name} to the project.`);
  await runToEnd(ws, "claude", ["-p", "no, we use pnpm in this repo", "--continue"]);
  ws.write("CLAUDE.md", "# Shop\n\n- Keep functions small.\n");

  const [proposal] = (await ws.json("learn", "--yes")).proposals;
  await ws.json("approve", proposal.id, "--without", "instructions");
  model.requests.length = 0;
  const { offer, modelCalls } = await ws.json("sweep");
  expect(offer).toMatchObject({
    skill: "CLAUDE.md",
    verdict: "awaiting-approval",
    reason: expect.stringContaining(
      "Proved by replay of 5 chats. Without the rule: 0 right, 5 wrong. With it: 5 right",
    ),
  });
  const sent = model.requests.flatMap(({ body }) => (body ? JSON.stringify(body) : []));
  expect([modelCalls, sent.length]).toEqual([10, 10]);
  expect(sent.filter((each) => /we use pnpm|comes first to mind/.test(each))).toEqual([]);
  expect(ws.read("ran.txt")).toBe("ran\n".repeat(5));

  await ws.json("approve", "CLAUDE.md");
  expect(ws.read("CLAUDE.md")).toContain(PNPM);
});

test("the benchmark of replay beside full runs still works", async () => {
  const options = { env: { PATH: process.env.PATH, DARWIN_CLIENTS: process.env.DARWIN_CLIENTS, BENCH_SHORT: "1" } };
  const { stdout } = await promisify(execFile)(process.execPath, [join(ROOT, "bench/replay/cost.js"), "pnpm"], options);
  expect(stdout).toMatch(/^\| pnpm \| promoted \| [1-9]\d* \| promoted \| [1-9]\d* \|$/m);
});
