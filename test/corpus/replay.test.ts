import { expect, test } from "vitest";
import { oneLine } from "#core/text";
import { corpusTranscripts } from "../support/corpus.js";
import { STANDING_CHECKLIST } from "../support/replays.js";
import { scriptedModel } from "../support/scripted-model.js";
import { workspace } from "../support/workspace.js";

const transcripts = corpusTranscripts();
const CHECKS = [
  { id: "rg", type: "not-runs", value: "grep", fix: "Search with rg, not grep." },
  { id: "signed", type: "not-runs", value: "git commit", without: "-s", fix: "Sign off each commit with -s." },
  { id: "reviewed", type: "runs-after-edits", value: "git diff", fix: "Read git diff before you finish." },
  { id: "plain", type: "not-contains", value: "**", fix: "Put no bold text in replies." },
];

test.each(["anthropic", "bedrock", "openai"])(
  "%s takes the moments of real chats, and none has its correction",
  async (provider) => {
    const model = await scriptedModel({ provider, agent: () => "Let me see." });
    const files = { [STANDING_CHECKLIST]: JSON.stringify({ assertions: CHECKS }), "darwin.yaml": "samples: 1\n" };
    const ws = workspace(files, { ...model.env, DARWIN_EDITOR_MODEL: "none" });
    await ws.darwin("learn", "--yes", ...transcripts.map(({ path }) => path));
    const corrections = transcripts.flatMap(({ labels }) =>
      labels.filter(({ durable }) => durable).map(({ text }) => text),
    );
    for (const { fix } of CHECKS) await ws.correct("It did it the other way.", fix, "CLAUDE.md");
    for (const text of corrections) await ws.correct(text, CHECKS[0].fix, "CLAUDE.md");

    const { proofs } = (await ws.json("sweep")).offer;
    expect(proofs.map(({ method, chats }) => [method, chats >= 5])).toEqual(CHECKS.map(() => ["replay", true]));
    for (const { user, replay } of model.calls) {
      expect(user).toMatch(/\S/);
      expect(JSON.stringify(replay.history).length).toBeLessThan(20_000);
      expect(JSON.stringify([user, replay.history])).not.toMatch(
        /<system-reminder>|<environment_context>|# AGENTS\.md instructions/,
      );
    }
    const shown = model.calls.filter(({ system }) => system.includes(CHECKS[0].fix));
    const typed = shown
      .flatMap(({ user, replay }) => [user, ...replay.history.map(({ text = "" }) => text)])
      .map(oneLine);
    expect(corrections.filter((text) => typed.some((each) => each.includes(oneLine(text))))).toEqual([]);
  },
);
