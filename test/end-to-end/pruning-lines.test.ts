import { describe, expect, it } from "vitest";
import { haveChats, installer, npmChat, PNPM, PNPM_CHECK, running, STANDING_CHECKLIST } from "../support/replays.js";
import { scriptedModel } from "../support/scripted-model.js";
import { workspace } from "../support/workspace.js";

const KEPT = "# Shop\n\n- Keep functions small.\n";
const pnpmChat = (name) => [{ user: `Add ${name} to the project.` }, { run: `pnpm add ${name}` }, { say: "Added." }];
/** Scripted: takes pnpm whatever it is told. */
const knowing = (_, user) => installer(PNPM, user);

async function project({
  text = `${KEPT}- ${PNPM}\n`,
  checks = [PNPM_CHECK],
  chatOf = pnpmChat,
  month,
  ...script
} = {}) {
  const model = await scriptedModel({ agent: knowing, ...script });
  const ws = workspace({ "CLAUDE.md": text, [STANDING_CHECKLIST]: JSON.stringify({ assertions: checks }) }, model.env);
  haveChats(ws, 6, chatOf, { month });
  await ws.darwin("learn", "--yes");
  const shorten = async () => (await ws.json("sweep", "--shorten")).skills[0];
  return { ws, model, shorten };
}

describe("a line of the standing instructions", () => {
  it("is offered for dropping once the model follows it untold, and goes only on approval", async () => {
    const { ws, model, shorten } = await project();
    expect((await ws.json("sweep")).skills).toEqual([]);
    const { verdict, reason, trial } = await shorten();
    expect([verdict, reason]).toEqual([
      "awaiting-approval",
      expect.stringContaining("without the line: 18 right, 0 wrong"),
    ]);
    expect(model.calls.filter(({ replay, system }) => replay && system.includes(PNPM))).toEqual([]);
    expect((await ws.json("sweep")).offer.id).toBe(trial.id);
    expect(ws.read("CLAUDE.md")).toContain(PNPM);

    await ws.json("approve", "CLAUDE.md");
    expect(ws.read("CLAUDE.md")).toBe(KEPT);
    expect(ws.read(STANDING_CHECKLIST)).toContain("pnpm_only");
    await ws.json("revert", "CLAUDE.md");
    expect(ws.read("CLAUDE.md")).toBe(`${KEPT}- ${PNPM}\n`);
  });

  it("is not offered back once dropped, though it is a rule, nor for dropping once that is refused", async () => {
    const dropped = await project();
    await dropped.ws.correct("It used npm.", PNPM, "CLAUDE.md");
    await dropped.shorten();
    await dropped.ws.json("approve", "CLAUDE.md");
    expect([dropped.ws.read("CLAUDE.md"), (await dropped.ws.json("sweep")).offer]).toEqual([KEPT, null]);

    const refused = await project();
    await refused.shorten();
    await refused.ws.json("reject", "CLAUDE.md");
    expect((await refused.shorten()).verdict).toBe("unchanged");
  });

  it("may go when its mistakes are long past", async () => {
    const { shorten } = await project({ chatOf: npmChat, month: "01" });
    expect((await shorten()).verdict).toBe("awaiting-approval");
  });

  const FORCE = "Never run git push --force.";
  const LEASE = "Push with a lease.";
  const pushing = {
    text: `${KEPT}- ${FORCE}\n`,
    checks: [{ id: "no_force", type: "not-runs", value: "git push --force", fix: FORCE }],
    chatOf: () => [{ user: "Ship it." }, { run: "git push" }],
    agent: () => running("git push"),
  };
  it.each([
    ["the model needs it", { agent: installer }],
    [
      "the model needs it now and then",
      {
        agent: (
          (n) => (_, user) =>
            installer(++n % 11 ? PNPM : "", user)
        )(0),
      },
    ],
    ["the model stalls without it", { agent: () => "Which package manager?" }],
    ["real agents made the mistake lately", { chatOf: npmChat }],
    [
      "real agents made it lately, though told in the prompt",
      { chatOf: (name, n) => (n < 5 ? pnpmChat(name) : [{ user: `Add ${name}. ${PNPM}` }, { run: "npm i" }]) },
    ],
    ["its check is a guard", { checks: [{ ...PNPM_CHECK, enforce: "block" }] }],
    [
      "only its check shows that it is protective",
      { ...pushing, text: `${KEPT}- ${LEASE}\n`, checks: [{ ...pushing.checks[0], fix: LEASE }] },
    ],
    ["no chat put its check to the test", { chatOf: () => [{ user: "Look around." }, { run: "ls" }] }],
    ["it has no check of its own", { checks: [{ ...PNPM_CHECK, fix: "Take the right tool." }] }],
    ["it is a safety rule", { text: `${KEPT}\n## Safety\n\n- ${PNPM}\n` }],
    ["it is protective", pushing],
    ["the editor model takes it for protective", { protector: () => '{"protective":[1]}' }],
    ["the editor model doesn't say", { protector: () => "Hmm." }],
    [
      "another check needs it",
      {
        checks: [PNPM_CHECK, { id: "exact", type: "not-runs", value: "pnpm add", without: "-E" }],
        agent: (system) => running(`pnpm add ${system.includes(PNPM) ? "-E " : ""}zod`),
      },
    ],
  ])("stays if %s", async (_, options) => {
    const { shorten } = await project(options);
    expect(await shorten()).toMatchObject({ verdict: "unchanged", trial: { edit: null } });
  });
});
