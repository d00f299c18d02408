import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DESK, DESK_SKILL, DESK_TEXT, deskAgent, THANK } from "../support/bare-skill.js";
import { folderDashboard } from "../support/folder-dashboard.js";
import { hostedService } from "../support/hosted.js";
import { caseWriter, obedientScout } from "../support/scripted-model.js";
import { badKey, holdReplies } from "../support/troubled-model.js";
import { correctedScout, RULE, SCOUT, SKILL_TEXT, skillFiles } from "../support/workspace.js";
import { accessibilityFaults, openBrowser, PHONE, WIDE } from "./support/browser.js";

async function onRunsPage(files, corrections) {
  const server = await hostedService();
  const team = await server.addTeam();
  await team.push({ "darwin.yaml": "samples: 1\n", ...files });
  for (const [skill, fix] of corrections) await team.correct(`${skill} got it wrong.`, fix, skill);
  const page = await openBrowser(server.url);
  await page.signIn(team.apiKey);
  await page.link("Runs").click();
  return { server, team, page };
}

const withScouts = (names = [SCOUT], settings = "") =>
  onRunsPage(
    Object.assign(
      { "darwin.yaml": `samples: 1\n${settings}` },
      ...names.map((name) => skillFiles(name, { text: SKILL_TEXT.replace(SCOUT, name) })),
    ),
    names.map((name) => [name, RULE]),
  );

const badge = (page, name) => page.locator(".badge", { hasText: name }).first().waitFor();

/** Fails on any finding of axe's. With SCREENSHOTS, it saves the page wide in light and narrow in dark. */
async function examine(page, name) {
  expect(await accessibilityFaults(page)).toEqual([]);
  const folder = process.env.SCREENSHOTS;
  if (!folder) return;
  mkdirSync(folder, { recursive: true });
  for (const [size, colorScheme] of [
    [PHONE, "dark"],
    [WIDE, "light"],
  ] as const) {
    await page.setViewportSize(size);
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: join(folder, `run-${name}-${size.width}.png`), fullPage: true });
  }
}

test("on a slow model a double click gives one run, which shows its progress and then its verdict", async () => {
  const { server, team, page } = await withScouts();
  const release = holdReplies(server.model);
  await page.button("Run the loop").dblclick();
  await page
    .getByRole("listitem")
    .filter({ hasText: `${SCOUT} Running the cases` })
    .waitFor();
  await page.sees(/\d model calls so far/);
  await examine(page, "slow");
  await page.link("Runs").click();
  await page.card("Started by a person").getByText("Running", { exact: true }).waitFor();
  await page.button("Run the loop").click();
  await page.sees("This run was already going.");
  expect((await team.get("/runs")).items).toHaveLength(1);
  release();
  await badge(page, "Done");
  await page.card("Verdicts").getByText("Promoted").waitFor();
  await examine(page, "done");
});

test("on a hung model a run says that it is waiting, and then fails with the cause", async () => {
  const { server, team, page } = await withScouts([SCOUT]);
  const release = holdReplies(server.model);
  await page.button("Run the loop").click();
  await expect.poll(() => server.model.calls.length, { timeout: 20_000 }).toBe(4);
  server.now = "2026-03-30T09:00:45.000Z";
  await page.sees("Waiting for openai:scripted, which has not answered for 45 seconds.");
  await examine(page, "hung");

  // The limit is shortened only now, so that it can't end the wait before the page has shown it.
  await team.push({ "darwin.yaml": "samples: 1\nsilenceSeconds: 1\n" });
  await page.button("Cancel").click();
  await page.button("Run again").click();
  await badge(page, "Failed");
  await page.sees("openai:scripted sent nothing for 1 second");
  await examine(page, "timed-out");
  release();
});

test("on a refusing model a run fails with the cause once, and there is nothing to approve", async () => {
  const { server, team, page } = await withScouts([SCOUT, "cron-health"]);
  server.model.agent = badKey;
  await page.button("Run the loop").click();
  await badge(page, "Failed");
  await page.sees(`It held up cron-health, ${SCOUT}.`);
  await server.service.idle();
  expect([await page.getByText("401").count(), (await team.get("/inbox")).items]).toEqual([1, []]);
  await examine(page, "refused");

  server.model.agent = (skill) => (skill.includes("cron-health") ? { status: 400 } : obedientScout(skill));
  await page.button("Run again").click();
  await badge(page, "Partly failed");
  await page.card("Verdicts").getByText("Promoted").waitFor();
  await examine(page, "partly-failed");
  await page.link("Runs").click();
  await page.sees("2 skills ran into an error.");
  expect(await page.locator(".runs .badge").allTextContents()).toEqual(["Partly failed", "Failed"]);
  await examine(page, "list");
});

test("a cancelled run keeps its own results after the next one has carried its trial on", async () => {
  const { server, page } = await withScouts();
  const release = holdReplies(server.model);
  await page.button("Run the loop").click();
  await page.sees("Running the cases");
  const first = new URL(page.url()).hash.slice(1);
  await page.button("Cancel").click();
  await badge(page, "Cancelled");
  release();
  await page.sees("1 skill stopped early.");
  await page.button("Run again").click();
  await page.sees("1 skill improved.");
  await page.visit(first);
  await page.card("Verdicts").getByText("The run was cancelled.").waitFor();
  expect(await page.getByText("Promoted").count()).toBe(0);
  await examine(page, "cancelled");
});

test("a first run on a bare skill leads to its drafted checks, and approving them leads to the verdict", async () => {
  const { server, team, page } = await onRunsPage({ [DESK_SKILL]: DESK_TEXT }, [[DESK, THANK]]);
  Object.assign(server.model, { agent: deskAgent, caseWriter: caseWriter() });
  await page.button("Run the loop").click();
  await page.link("Review the checks").waitFor();
  expect(await page.card("Verdicts").getByRole("link").allTextContents()).toEqual(["Review the checks"]);
  await examine(page, "drafted");
  await page.link("Review the checks").click();
  await page.button("Add them and test").click();
  await page.button("Do it now").click();
  await page.sees("1 skill improved.");
  await examine(page, "approved");
  expect(await team.file(DESK_SKILL)).toContain(THANK);
});

test("when the server stops, a page that said Running warns and claims no more", async () => {
  const { ws, model } = await correctedScout();
  holdReplies(model);
  const ui = await folderDashboard(ws);
  const page = await openBrowser(ui.link);
  await page.link("Runs").click();
  await page.button("Run the loop").click();
  await page.sees("Running the cases");
  await ui.stop();
  await page.getByRole("alert").getByText("The server can't be reached").waitFor({ timeout: 10_000 });
  await badge(page, "Unknown");
  expect([await page.getByText(/^Running/).count(), await page.getByRole("progressbar").count()]).toEqual([0, 0]);
  await examine(page, "server-down");
});
