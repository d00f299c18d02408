import { expect, test } from "vitest";
import { hostedScout } from "../support/hosted.js";
import { caseWriter } from "../support/scripted-model.js";
import { RULE, SCOUT } from "../support/workspace.js";
import { accessibilityFaults, openBrowser, PHONE } from "./support/browser.js";
import { decideNow, sendNow } from "./support/inbox.js";

/** A team with three held rules, and whatever `more` adds. */
async function start({ more = async () => {}, path = () => "/inbox", options = {} } = {}) {
  const { server, team } = await hostedScout();
  for (const what of ["build", "cache", "logs"])
    await team.correct(`It left the ${what}.`, `Run rm -rf ${what} first.`);
  await more(server, team);
  await team.run("consolidation");
  const waiting = async () => (await team.get("/inbox")).items;
  const items = await waiting();
  const page = await openBrowser(server.url, options);
  await page.signIn(team.apiKey);
  await page.clock.install();
  await page.visit(path(items));
  const opens = ({ subject }) => page.locator(".inbox-item").getByRole("heading", { name: subject }).waitFor();
  const left = async () => (await waiting()).map(({ subject }) => subject);
  return { server, team, page, items, opens, left };
}

test("the keyboard moves, decides and undoes, and is left alone while a person types", async () => {
  const { page, items, opens, left } = await start();
  const [first, second, third] = items;
  const focused = () => page.evaluate(() => document.querySelector("a:focus")?.textContent ?? "");
  await page.keyboard.press("j");
  await expect.poll(focused, { timeout: 30_000 }).toContain(second.subject);
  await page.keyboard.press("ArrowUp");
  await opens(first);
  await page.keyboard.type("jkau");
  await page.getByRole("status").getByText(`Undone. Release the rule · ${first.subject}`).waitFor();
  await opens(first);

  await page.getByLabel("Reason").pressSequentially("a risk, jk");
  await page.getByLabel("Reason").blur();
  await page.keyboard.press("r");
  await expect.poll(focused, { timeout: 30_000 }).toContain(second.subject);
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.clock.fastForward(10_000);
  await page.card("Decided lately").getByText("Reason: a risk, jk").waitFor();
  expect(await left()).toEqual([second.subject, third.subject]);

  await decideNow(page, "Bring it back");
  await page.sees("Rule approved by admin");
  await page.keyboard.press("?");
  await page.getByLabel("Use these keys").uncheck();
  await page.keyboard.press("x");
  expect(await page.locator(".inbox-list :checked").count()).toBe(0);
});

test("all are rejected at once, but for one that takes another answer and one that someone has decided", async () => {
  async function more(server, team) {
    await team.correct("It used local time.", "Give times in UTC.", null);
    server.now = "2026-04-30T09:00:00.000Z";
    await team.correct("Readers were confused.", "Give times in the reader's zone.", null);
  }
  const { team, page, items, left } = await start({ more });
  await page.getByLabel("Select all").check();
  await page.keyboard.press("r");
  const dialog = page.getByRole("dialog", { name: "Reject 3 of 4 selected items?" });
  await dialog.getByText("Left in the inbox. It takes another answer").waitFor();
  await dialog.getByLabel("Reason").fill("Too risky");
  await team.call("POST", "/approvals", { target: items[0].id, decision: "approve" });
  await page.confirm("Reject");
  await sendNow(page);

  expect(await page.getByRole("alert").textContent()).toMatch(new RegExp(`${items[0].subject}.*no longer waits`));
  expect(await page.getByText("Reason: Too risky").count()).toBe(2);
  expect(await left()).toEqual([items[3].subject]);
  expect(await page.locator(".inbox-item .sides .prompt").allTextContents()).toEqual([
    "Give times in UTC.",
    "Give times in the reader's zone.",
  ]);
  await decideNow(page, "Keep the older");
  await page.sees("Nothing needs you.");
  expect(await team.get("/boot")).toContain("- Give times in UTC.");
});

test("on a phone a link opens one item, and a decision is not lost by leaving or closing the page", async () => {
  const path = (items) => `/inbox?item=${items[1].id}`;
  const { page, items, opens, left } = await start({ path, options: { viewport: PHONE } });
  await opens(items[1]);
  await page.button("Release the rule").click();
  await opens(items[2]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
  await page.link("Open the mistake").click();
  await expect.poll(left, { timeout: 30_000 }).toEqual([items[0].subject, items[2].subject]);

  await page.goBack();
  await page.button("Reject the rule").click();
  await page.goto("about:blank");
  await expect.poll(left, { timeout: 30_000 }).toEqual([items[0].subject]);
});

test("drafted checks and their edit are one item, which leads to the verdict", async () => {
  async function more(server, team) {
    server.model.caseWriter = caseWriter();
    await team.push({ "skills/notes/SKILL.md": "---\nname: notes\ndescription: Takes notes.\n---\n\nBe brief.\n" });
    await team.correct("It never signed off.", 'End with "Kind regards".', "notes");
    await team.run();
  }
  const { team, page } = await start({ more, path: () => "/edits/notes" });
  expect(await page.button("Approve").count()).toBe(0);
  await page.link("review them in the inbox").click();
  const item = page.locator(".inbox-item");
  await item.locator("ins", { hasText: "Kind regards" }).waitFor();
  await item.getByRole("checkbox", { name: /^\d+ checks?$/ }).uncheck();
  expect(await page.button("Add them and test").isDisabled()).toBe(true);

  await item.locator(".ticks li").first().getByRole("checkbox").check();
  await item.getByRole("checkbox").last().uncheck();
  const [{ cases }] = (await team.get("/drafts")).items;
  await decideNow(page, "Add them and test");
  await page.card("The test of notes").getByText("Done", { exact: true }).waitFor();
  await page
    .card("The test of notes")
    .getByText((await team.get("/trials?skill=notes")).items.find(({ sandbox }) => sandbox).sandbox.reason)
    .waitFor();
  expect(JSON.parse(await team.file("skills/notes/checklist.json")).assertions).toHaveLength(1);
  expect(JSON.parse(await team.file("skills/notes/evals/evals.json")).evals).toHaveLength(cases.length - 1);
});

test("a held edit can be decided on as soon as its test ends, and stays rejected", async () => {
  const { server, team } = await hostedScout();
  await team.correct("The star count had no source.", `${RULE.slice(0, -1)}, as https://style.acme-corp.com/a shows.`);
  await team.run("consolidation");
  await team.call("POST", "/rules/decisions", { rules: "held", decision: "approve" });
  const [{ agent }, gate] = [server.model, new EventTarget()];
  const opened = new Promise((resolve) => gate.addEventListener("open", resolve));
  server.model.agent = (...given) => opened.then(() => agent(...given));
  await team.call("POST", "/runs", { job: "sweep" });
  const page = await openBrowser(server.url);
  await page.signIn(team.apiKey);
  await expect.poll(async () => (await team.get("/trials")).items, { timeout: 30_000 }).toHaveLength(1);
  await page.goto(`${server.url}/#/edits/${(await team.get("/trials")).items[0].id}`);
  await page.sees("It is being tested.");
  gate.dispatchEvent(new Event("open"));
  await page.getByText(/Why it waits|can no longer be approved/).waitFor();
  expect(await page.getByText("can no longer be approved").count()).toBe(0);

  await page.button("Reject").click();
  await page
    .getByRole("dialog", { name: `Reject the edit to ${SCOUT}?` })
    .getByLabel("Reason")
    .fill("Not our style");
  await page.confirm("Reject");
  await page.visit("/inbox");
  await page.sees("Nothing needs you.");
  await page.sees("Reason: Not our style");
});
