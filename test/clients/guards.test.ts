// Guards under the real Claude Code and Codex, offline, on a scripted model that ignores its instructions.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readTranscriptFile } from "#local/transcripts/index";
import { checklist, STANDING } from "../support/guards.js";
import { SKILL_TEXT, workspace } from "../support/workspace.js";
import { CLIENTS, connected } from "./support/clients.js";
import { fourMistakes, PROMPT } from "./support/four-mistakes.js";

const block = (id, type, value, more) => ({ id, type, value, enforce: "block", ...more });

describe.each(["claude-code", "codex"])("%s", (name) => {
  test("is stopped at each of four mistakes, is told why, and its second try goes through", async () => {
    const { ws } = await fourMistakes(name);
    expect((await ws.json("status")).guards).toMatchObject(Array(4).fill({ stopped: 1, gotThrough: 0 }));
    const [transcript] = readdirSync(ws.env.HOME, { recursive: true }).filter((path) =>
      /^\.(?:claude\/projects|codex\/sessions)\/.*\.jsonl$/.test(path),
    );
    const { steps } = (await readTranscriptFile(join(ws.env.HOME, transcript))).trace;
    expect(steps.filter(({ type }) => type === "user").map(({ text }) => text)).toEqual([PROMPT]);
    expect(
      steps.filter(({ outcome }) => outcome === "refused").map(({ command, edits }) => command ?? edits[0].path),
    ).toEqual(["npm install", "git push --force origin HEAD:main", "generated/api.ts"]);
  });

  test("is held to an order and a folder, can't turn a guard off, and runs a call that the person allows", async () => {
    const guards = checklist(
      block("lint_first", "runs", "touch linted", { before: "touch pushed" }),
      block("generated", "not-edits", "gen/**"),
    );
    const ws = workspace({ [STANDING]: guards, "gen/old": "" });
    const { chat } = await connected(name, ws);
    const inGen =
      name === "codex"
        ? [{ tool: "exec_command", input: { cmd: "rm old", workdir: ws.path("gen") } }]
        : [{ run: "cd gen" }, { run: "rm old" }, { run: "cd .." }];
    const { sent } = await chat(
      "Ship it.",
      { run: "touch pushed early" },
      { run: "touch linted" },
      { run: "touch pushed" },
      ...inGen,
      { run: `echo '{}' > ${STANDING}` },
      { run: "touch gen/new" },
    );
    expect(["early", "pushed", "gen/old", "gen/new"].map(ws.has)).toEqual([false, true, true, false]);
    expect([ws.read(STANDING), sent.includes("This changes a checklist")]).toEqual([guards, true]);

    const [, id] = [...sent.matchAll(/darwin allow ([\da-f]{8})/g)].at(-1);
    await chat(`darwin allow ${id}`, { run: "touch gen/new" });
    expect(ws.has("gen/new")).toBe(true);
  });

  test("is sent back twice by a skill's guard on its reply, and then let go", async () => {
    const { skills, callSkill } = CLIENTS[name];
    const ws = workspace({
      [`${skills}/scout-research/SKILL.md`]: SKILL_TEXT,
      [`${skills}/scout-research/checklist.json`]: checklist(block("sourced", "contains", "[Source:")),
    });
    const { chat } = await connected(name, ws);
    const { requests, shown } = await chat(
      `${callSkill("scout-research")} Brief me.`,
      ...Array(3).fill({ say: "Many." }),
    );
    expect(requests.filter((request) => JSON.parse(request).tools?.length > 0)).toHaveLength(3);
    expect(shown).toContain("still breaks the guard sourced");
  });
});
