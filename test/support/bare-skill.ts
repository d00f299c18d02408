import { caseWriter, scriptedModel } from "./scripted-model.js";
import { workspace } from "./workspace.js";

export const DESK = "desk";
export const DESK_SKILL = "skills/desk/SKILL.md";
export const DESK_CHECKLIST = "skills/desk/checklist.json";
export const DESK_EVALS = "skills/desk/evals/evals.json";
export const THANK = 'Start every reply with "Thanks for writing in."';
export const DESK_TEXT = `---
name: desk
description: Answers a shop's customers.
---

## Rules

- Never use exclamation marks.
`;

/** Scripted: thanks when it is told to, shouts about teapots, and says "leverage" until it is told not to. */
export function deskAgent(skill, prompt) {
  const opening = skill.includes("Thanks for writing in") ? "Thanks for writing in. " : "";
  return `${opening}We will ${skill.includes("leverage") ? "use" : "leverage"} all we have to mend it${/teapot/.test(prompt) ? "!" : "."}`;
}

/** A skill with only a SKILL.md, and one correction. */
export async function bareDesk({ files = {}, correction = ["--fix", THANK], ...script } = {}) {
  const model = await scriptedModel({ agent: deskAgent, caseWriter: caseWriter(), ...script });
  const ws = workspace({ [DESK_SKILL]: DESK_TEXT, "darwin.yaml": "samples: 1\n", ...files }, model.env);
  const { id } = await ws.json("correct", "--skill", DESK, "--error", "It never thanked them.", ...correction);
  return { ws, model, id };
}

export const MINUTES = [
  "Summarise these meeting notes: we agreed to ship on Friday.",
  "Can you summarize the meeting notes from Tuesday's standup?",
  "Please write a summary of my meeting notes: the budget is frozen.",
];

/** Scripted: a model that writes a skill for minutes, and follows it. */
export const MINUTES_SCRIPT = () => ({
  agent: (skill) => (skill.includes("Decisions:") ? "Decisions: ship it on Friday." : "They talked about many things."),
  caseWriter: caseWriter((text) => text),
  skillWriter: () =>
    JSON.stringify({
      description: 'Summarises meeting notes: use it --- whenever "minutes" are wanted. #1',
      rules: ['Start with "Decisions:".', "Keep it under 80 words.", "Use no emojis."],
    }),
});

/** Approves the draft that waits, and gives the verdict of the test that follows. */
export async function approveDraft(ws, ...args) {
  return (await ws.json("review", ...args, "--yes")).skills[0];
}
