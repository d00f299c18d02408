import { expect, test } from "vitest";
import { AMENDS, haveChat } from "../support/chats.js";
import { folderDashboard } from "../support/folder-dashboard.js";
import { NO_AMEND, scriptedLearner } from "../support/scripted-learner.js";
import { workspace } from "../support/workspace.js";
import { accessibilityFaults, openBrowser } from "./support/browser.js";
import { decideNow } from "./support/inbox.js";

test("a proposal is read with its evidence, kept, guarded, and seen to come back", async () => {
  const ws = workspace({}, (await scriptedLearner()).env);
  const said = "don't amend <img src=x onerror=alert(1)>";
  haveChat(ws, "first", "2026-03-23T10:00:00Z", [...AMENDS, { user: said }]);
  const [{ id }] = (await ws.json("learn", "--yes")).proposals;
  const page = await openBrowser((await folderDashboard(ws, "--no-open")).link);
  await page.getByRole("heading", { name: "Mistakes", level: 1 }).waitFor();

  await page.visit("/inbox");
  await page.sees(said);
  await page.sees("git commit --amend --no-edit");
  expect(await accessibilityFaults(page)).toEqual([]);
  expect(await page.locator('.inbox-item a[href^="#/traces/"]').count()).toBe(2);
  for (const [n, words] of [said, "git commit --amend --no-edit"].entries()) {
    await page.locator('.inbox-item a[href^="#/traces/"]').nth(n).click();
    await page.locator('[aria-current="step"]', { hasText: words }).waitFor();
    await page.goBack();
  }
  await decideNow(page, "Keep the rule");
  await expect.poll(() => ws.has("CLAUDE.md") && ws.read("CLAUDE.md"), { timeout: 30_000 }).toContain(NO_AMEND.rule);

  await page.sees("It would have stopped the agent 1 time");
  await decideNow(page, "Turn the guard on");
  await expect.poll(() => ws.read(".agents/checklist.json"), { timeout: 30_000 }).toContain('"enforce": "block"');

  haveChat(ws, "later", "2026-04-02T10:00:00Z", AMENDS);
  await ws.json("learn");
  await page.visit(`/mistakes/${id}`);
  await page.sees("Came back");
  await page.sees("Guarded");
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.visit("/skills/CLAUDE.md");
  await page.sees(NO_AMEND.rule);
});
