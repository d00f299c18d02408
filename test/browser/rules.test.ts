import { expect, test } from "vitest";
import { ruleId } from "#core/formats";
import { folderDashboard } from "../support/folder-dashboard.js";
import { workspace } from "../support/workspace.js";
import { accessibilityFaults, openBrowser } from "./support/browser.js";
import { decideNow } from "./support/inbox.js";

const UTC = "Give times in UTC.";
const [JEST, VITEST] = ["Write tests with Jest.", "Write tests with Vitest."];
const SKILLS = ["alpha", "beta", "gamma"];
const pathOf = (name) => `skills/${name}/SKILL.md`;

test("a rule is retried and retagged for one skill, and a marked conflict is settled once", async () => {
  const ws = workspace({
    ...Object.fromEntries(
      SKILLS.map((name) => [pathOf(name), `---\nname: ${name}\ndescription: Does ${name}.\n---\n`]),
    ),
    "CLAUDE.md": "- Be kind.\n",
  });
  for (const skill of SKILLS) await ws.correct("Local time.", UTC, skill);
  for (const fix of [JEST, VITEST]) await ws.json("correct", "--error", "The wrong runner.", "--fix", fix);
  await ws.json("correct", "--error", "It rambled.");
  await ws.darwin("sweep");
  for (const skill of SKILLS) await ws.darwin("approve", skill);
  for (const skill of ["alpha", "beta"]) await ws.darwin("revert", skill);
  const page = await openBrowser((await folderDashboard(ws, "--no-open")).link);
  await page.getByRole("heading", { name: "Mistakes", level: 1 }).waitFor();
  const states = async () =>
    (await ws.json("why", ruleId(UTC))).rules[0].scopes.map(({ skill, state }) => `${skill} ${state}`);

  await ws.correct("Local time again.", UTC, "alpha");
  await ws.darwin("consolidate");
  await page.visit("/inbox");
  expect(await page.getByRole("link", { name: /^Withdrawn rule/ }).allTextContents()).toEqual([
    `Withdrawn rule · alpha ${UTC}`,
  ]);
  await page.getByRole("link", { name: /^Withdrawn rule/ }).click();
  await decideNow(page, "Try it again");
  expect(await states()).toEqual(["alpha pending", "beta withdrawn", "gamma live"]);

  await page.visit("/rules");
  const item = (text) => page.getByRole("listitem").filter({ has: page.locator(".written", { hasText: text }) });
  await item(UTC).locator(".row", { hasText: "gamma" }).getByRole("button", { name: "Retag" }).click();
  await page.getByRole("dialog").getByLabel("Skill").selectOption("alpha");
  await page.confirm("Retag");
  expect([await states(), ws.read(pathOf("gamma"))]).toEqual([
    ["alpha pending", "beta withdrawn"],
    expect.not.stringContaining(UTC),
  ]);

  await item(JEST).getByRole("button", { name: "Mark a conflict" }).click();
  await page.getByRole("dialog").getByLabel("Rule or instruction").selectOption({ label: VITEST });
  await page.confirm("Mark a conflict");
  await page.link("Settle it in the inbox").click();
  await page.button("Keep the older").waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await ws.darwin("approve", ruleId(VITEST));
  await decideNow(page, "Keep the older");
  await page.sees("This no longer waits.");
  await page.sees("Rule approved by tester");
  expect((await ws.json("boot")).text).not.toContain(JEST);

  await page.getByRole("link", { name: /^Correction with no rule/ }).click();
  await page.button("Add a fix").waitFor();
  expect(await page.locator(".inbox-item").textContent()).toMatch(/It rambled.*no fix/);
});
