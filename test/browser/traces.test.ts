import { expect, test } from "vitest";
import { hostedService } from "../support/hosted.js";
import { addApplication, addCanarySessions, addGuardedChats, sendStop, shareChat } from "../support/traced-team.js";
import { SCOUT, skillFiles } from "../support/workspace.js";
import { accessibilityFaults, openBrowser } from "./support/browser.js";

const MARKUP = "<img src=x onerror=alert(1)> **bold** [link](https://evil.example) \x1b[31mred \u202egnp.exe";
const AS_SHOWN = "<img src=x onerror=alert(1)> **bold** [link](https://evil.example) ‹U+001B›[31mred ‹U+202E›gnp.exe";

async function signedIn(role = "admin") {
  const server = await hostedService();
  const team = await server.addTeam();
  const page = await openBrowser(server.url);
  await page.signIn(await team.keyFor(role, "viewer"));
  const focused = (text) => page.locator("li:focus", { hasText: text }).waitFor();
  return { server, team, page, focused };
}

test("a long chat opens at the step that failed, and goes from failure to failure", async () => {
  const { server, team, page, focused } = await signedIn();
  await addGuardedChats(server, team);
  const quiet = Array.from({ length: 400 }, (_, n) => ({ run: `ls folder-${n}` }));
  const steps = [{ user: "Go." }, ...quiet, { run: "npm ci" }, ...quiet, { run: "git commit --amend" }];
  const id = await shareChat(team, "long", server.now, steps);
  await page.visit("/traces");
  await page
    .getByRole("row", { name: /long.*Failed 2 checks/ })
    .getByRole("link")
    .click();
  await focused("Failed: Use pnpm, not npm");
  expect(await page.locator("li:focus").evaluate((step) => step.getBoundingClientRect().bottom < innerHeight)).toBe(
    true,
  );
  await page.button("Next (j)").click();
  await focused("git commit --amend");
  await page.sees(/^2 of 2$/);
  await page.keyboard.press("k");
  await focused("npm ci");

  const rule = (await team.get("/rules")).items.find(({ text }) => text.includes("amend")).id;
  await page.visit(`/traces/${id}?rule=${rule}`);
  await focused("git commit --amend");
  expect(await page.link("See the mistake").getAttribute("href")).toBe(`#/mistakes/${rule}`);
  await page.button("Show 500 earlier steps").click();
  await page.sees("Failed: Use pnpm, not npm");
});

test("a guard shows what it stopped, leads to that very step, and is switched", async () => {
  const { server, team, page, focused } = await signedIn();
  await page.visit("/guards");
  await page.sees("Get your first guard");
  await addGuardedChats(server, team);
  await page.visit("/guards");
  const [npm, amend] = [page.card("Use pnpm, not npm"), page.card("Don't amend commits")];
  expect(await npm.locator("dd").allTextContents()).toEqual(["1 of 1 chat", "2", "0", "0"]);
  await amend.getByText("It would have stopped the agent 1 time").waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);

  await amend.getByRole("button", { name: "Turn on" }).click();
  await amend.getByRole("button", { name: "Ask instead" }).click();
  await amend.getByText("is put to a person").waitFor();
  await amend.getByRole("button", { name: "Turn off" }).click();
  await amend.getByRole("button", { name: "Turn on" }).waitFor();

  await npm.getByRole("listitem").filter({ hasText: "npm audit" }).getByRole("link").click();
  await focused(/Guard: stopped.*npm audit/);
  expect(await accessibilityFaults(page)).toEqual([]);
});

test("text from a trace stays text, and a reader is offered no change", async () => {
  const { server, team, page } = await signedIn("read-only");
  await addGuardedChats(server, team);
  const steps = [
    { user: MARKUP },
    { run: `npm i '${MARKUP}'`, result: MARKUP },
    { edit: MARKUP, added: MARKUP },
    { say: MARKUP },
  ];
  const chat = await shareChat(team, MARKUP, server.now, steps);
  await sendStop(team, "no_npm", "blocked", MARKUP, server.now, MARKUP);
  const send = await addApplication(server, team);
  const rated = await send(MARKUP, [MARKUP, MARKUP], { score: 0, comment: MARKUP });
  for (const path of [`/traces/${chat}`, "/traces", "/guards", `/traces/${rated}`]) {
    await page.visit(path);
    for (const folded of await page.locator("main summary").all()) await folded.click();
    await page.sees(AS_SHOWN);
    expect(await page.locator("main :is(img, strong, a[href^=http])").count()).toBe(0);
    expect(await page.textContent("main")).not.toMatch(/[^\P{Cc}\n]|\p{Bidi_Control}/u);
    expect(await page.getByRole("button", { name: /Delete|Turn/ }).count()).toBe(0);
  }
  await page.card("An end user's feedback").getByText("**bold**").waitFor();
});

test("an application's traces are filtered, and deleted one at a time or by session", async () => {
  const { server, team, page } = await signedIn("approver");
  const send = await addApplication(server, team);
  const kept = await send("kept", ["My parcel?", "Ticket 7."]);
  const [first] = [await send("gone", ["My parcel?", "Soon."], { score: 0 }), await send("gone", ["Well?", "Soon."])];
  await page.visit(`/traces/${first}`);
  await page.link("Session gone").click();
  await page.sees("Rated low");
  await page.getByLabel("Skill").selectOption("tea-shop");
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.button("Delete session").click();
  await page.confirm("Delete session");
  await page.sees("No trace matches.");

  await page.visit(`/traces/${kept}`);
  await page.button("Delete").click();
  await page.confirm("Delete");
  await page.sees("No traces yet.");
});

test("a canary's progress is on its edit's page and its skill's", async () => {
  const { server, team, page } = await signedIn();
  await team.push({ ...skillFiles(SCOUT, { cases: 6 }), "darwin.yaml": `samples: 1\ncanary: { ${SCOUT}: 50% }\n` });
  await team.correct("The star count had no source.");
  await team.run();
  await addCanarySessions(server, team, SCOUT, 4);
  const { id, canary } = await team.get(`/trials/${SCOUT}`);
  for (const path of [`/edits/${id}`, `/skills/${SCOUT}`]) {
    await page.visit(path);
    await page.card("Canary").getByText(canary.progress.outlook).waitFor();
    await page.getByRole("row", { name: /Rated well 100%.*of 4 sessions 50%.*of 4 sessions/ }).waitFor();
    expect(await accessibilityFaults(page)).toEqual([]);
  }
});
