import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { BUILT_CLI } from "../support/built.js";
import { hostedScout, hostedService } from "../support/hosted.js";
import { CITATION } from "../support/scripted-model.js";
import { FACT_FILES, QUESTION, researcher } from "../support/scripted-researcher.js";
import { ERRORS, RULE, SCOUT, SKILL, SKILL_TEXT, skillFiles, workspace } from "../support/workspace.js";
import { openBrowser, PHONE } from "./support/browser.js";
import { decideNow } from "./support/inbox.js";

const LINKED_RULE =
  "Follow every figure with [Source: name, URL, YYYY-MM-DD], as https://style.acme-corp.com/sources shows.";

async function signedIn({ server, team }, key = team.apiKey, options = {}) {
  const page = await openBrowser(server.url, options);
  await page.signIn(key);
  return page;
}

async function addCorrection(page, error, fix, skill = SCOUT) {
  await page.link("Mistakes").click();
  await page.button("Add a correction").first().click();
  await page.getByLabel("What went wrong").fill(error);
  await page.getByLabel("The rule from now on").fill(fix);
  await page.getByLabel("Skill").selectOption(skill);
  await page.confirm("Add a correction");
  await page.locator(".mistake").getByText(error, { exact: true }).waitFor();
}

async function runJob(page, job) {
  await page.link("Runs").click();
  await page.button(`Run ${job}`).click();
  await page.locator(".run .badge", { hasText: "Done" }).waitFor();
}

test("sign in, add a correction, run a sweep, approve a held edit, see the score change, and revert it", async () => {
  const hosted = await hostedScout();
  const { server, team } = hosted;
  const produce = (text) => team.call("POST", "/outputs", { skill: SCOUT, text });
  const figure = (label) => page.locator(".figure", { hasText: label }).locator(".value").textContent();
  const openSkill = async () => {
    await page.link("Skills").click();
    await page.link(SCOUT).click();
    await page.card("Edits").locator(".items, .empty").waitFor();
  };
  const page = await openBrowser(server.url);
  await page.getByLabel("API key").fill("dwn_wrong");
  await page.button("Sign in").click();
  await page.getByRole("alert").waitFor();
  await page.signIn(team.apiKey);
  expect(await page.context().cookies()).toMatchObject([{ httpOnly: true, sameSite: "Strict" }]);
  expect(await page.evaluate(() => document.cookie + JSON.stringify([localStorage, sessionStorage]))).not.toContain(
    "dwn_",
  );

  await addCorrection(page, "The star count had no source.", LINKED_RULE);
  await runJob(page, "sweep");
  await page.link("Mistakes").click();
  await page.link("Decide").click();
  await decideNow(page, "Release the rule");
  await produce("The project has 180K stars.");
  await runJob(page, "scoring");
  await runJob(page, "sweep");
  await page.link("Review the edit").waitFor();
  await openSkill();
  await expect.poll(() => Promise.all([figure("In real use"), figure("In the sandbox")])).toEqual(["33%", "33%"]);
  await page.getByText("The latest outputs that failed").first().click();
  await page.card("Checks").getByRole("link").first().click();
  await page.sees("The project has 180K stars.");
  await page.goBack();
  expect(await team.file(SKILL)).toBe(SKILL_TEXT);

  await page.link("Review").click();
  await page.sees("Why it waits");
  expect(await page.locator("ins").allTextContents()).toEqual([`+ - ${LINKED_RULE}`]);
  await page.card("What led to it").getByText("The star count had no source.").waitFor();
  await expect
    .poll(() => page.locator(".sides").first().locator("pre").allTextContents())
    .toEqual(["The project has 180K stars.", `The project has 180K stars ${CITATION}.`]);
  await page.button("Approve").click();
  await page.getByLabel("Reason").fill("That is our own style guide");
  await page.confirm("Approve");
  await page.sees("Approved by admin: That is our own style guide.");
  expect(await team.file(SKILL)).toContain(LINKED_RULE);

  server.now = "2026-03-31T09:00:00.000Z";
  await produce(`The project has 181K stars ${CITATION}.`);
  await runJob(page, "scoring");
  await openSkill();
  await expect.poll(() => Promise.all([figure("In real use"), figure("In the sandbox")])).toEqual(["100%", "100%"]);
  expect(await page.locator(".chart .plain li").allTextContents()).toEqual(
    expect.arrayContaining(["30 Mar 2026 · Real use: 33", "31 Mar 2026 · Real use: 100"]),
  );

  await page.button("Revert").click();
  await page.confirm("Revert");
  await page.card("Edits").getByText("Reverted", { exact: true }).waitFor();
  expect(await team.file(SKILL)).toBe(SKILL_TEXT);

  await page.button("Sign out").click();
  await page.sees("Sign in to Darwin");
  expect(await page.context().cookies()).toEqual([]);
});

test("scripts and links in a correction, a skill, an output or a brief stay text", async () => {
  const markup =
    "<script>alert(1)</script><img src=x onerror=alert(2)> [click](javascript:alert(3)) ![i](https://x.example/i.png)";
  const server = await hostedService();
  const team = await server.addTeam();
  await team.push({ ...skillFiles(SCOUT, { text: `${SKILL_TEXT}\n${markup}\n` }), "darwin.yaml": "samples: 1\n" });
  server.model.agent = () => markup;
  await team.call("POST", `/skills/${SCOUT}/scores`, { outputs: [{ name: markup, text: markup }] });
  const page = await signedIn({ server, team });
  await addCorrection(page, markup, `Say ${markup}`);
  const { id } = (await team.get("/corrections")).items[0];
  await team.run("consolidation");
  await team.call("POST", "/rules/decisions", { rules: "held", decision: "approve" });
  await team.run("sweep");
  server.model.agent = researcher();
  const forged = "[Source: Fake, javascript:alert(4), 2026-03-30]";
  const documents = Object.entries({
    ...FACT_FILES,
    [`${markup}.txt`]: `The Halden ferry has a range of ${markup} ${forged} km.`,
  });
  const body = { question: `${QUESTION} ${markup}`, documents: documents.map(([name, text]) => ({ name, text })) };
  const research = (await team.call("POST", "/research", body)).body.id;
  await server.service.idle();

  for (const path of [
    "/corrections",
    "/rules",
    `/mistakes/${id}`,
    `/skills/${SCOUT}`,
    `/edits/${SCOUT}`,
    `/research/${research}`,
  ]) {
    await page.visit(path);
    const main = page.getByRole("main");
    expect(await main.textContent(), path).toContain(markup);
    expect(await main.locator('script, img, a:not([href^="#/"])').count(), path).toBe(0);
  }
  expect(await page.locator("article").textContent()).toContain(`${markup} ${forged}`);
});

test("search, retag, settle a conflict, and follow a correction", async () => {
  const hosted = await hostedScout();
  const { server, team } = hosted;
  await team.correct("It used local time.", "Give times in UTC.", null);
  server.now = "2026-04-30T09:00:00.000Z";
  await team.correct("Readers were confused.", "Give times in the reader's zone.", null);
  await team.correct("A number came from nowhere.", RULE, null);
  const page = await signedIn(hosted);

  await page.link("Corrections").click();
  await page.getByLabel("Search corrections").fill("NOWHERE number");
  await expect.poll(() => page.card("Logged").getByRole("listitem").count()).toBe(1);
  await page.button("Retag").click();
  await page.getByRole("dialog").getByLabel("Skill").selectOption(SCOUT);
  await page.confirm("Retag");
  await runJob(page, "sweep");

  await page.link("Rules").click();
  await page.link("Settle it in the inbox").click();
  await decideNow(page, "Keep the older");
  expect(await team.get("/boot")).toContain("- Give times in UTC.");

  await page.link("Corrections").click();
  await page
    .getByRole("listitem")
    .filter({ hasText: "from nowhere" })
    .getByRole("link", { name: "Did it stop?" })
    .click();
  await page.card("Edits").getByText("Promoted").waitFor();
  await page.sees("a test showed that the rule helps");
});

test("an admin manages keys, webhooks, the schedule and the budget, and a read-only key is offered none of it", async () => {
  const hosted = await hostedScout();
  const { team } = hosted;
  const page = await signedIn(hosted);
  await page.link("Settings").click();
  await page.getByLabel("Sweep").fill("on Fridays");
  await page.button("Save schedule").click();
  await page.getByRole("alert").getByText("24-hour time").waitFor();
  await page.getByLabel("Sweep").fill("Fri 04:00");
  await page.button("Save schedule").click();
  await team.call("PATCH", "", { paused: true });
  await page.getByLabel("Tokens a month").fill("1234");
  await page.button("Save budget and models").click();
  await expect
    .poll(() => team.get(""))
    .toMatchObject({ paused: true, monthlyTokens: 1234, schedule: { sweep: "Fri 04:00" } });

  await page.getByRole("listitem").filter({ hasText: "Outgoing" }).getByRole("button", { name: "Set up" }).click();
  await page.getByLabel("Address").fill("https://hooks.example.com/darwin");
  await page.confirm("Set up");
  await page.sees("To hooks.example.com");

  await page.button("Add key").click();
  await page.getByLabel("Name").fill("viewer");
  await page.getByLabel("Role").selectOption("read-only");
  await page.confirm("Add key");
  const viewer = await signedIn(hosted, await page.getByLabel("The key of viewer").inputValue());
  for (const path of ["/", "/corrections", "/runs", "/research", "/settings"]) {
    await viewer.visit(path);
    expect(await viewer.getByRole("main").getByRole("button").allTextContents(), path).toEqual([]);
  }

  await page
    .getByRole("row", { name: /viewer/ })
    .getByRole("button", { name: "Revoke" })
    .click();
  await page.confirm("Revoke");
  await viewer.link("Rules").click();
  await viewer.sees("Sign in to Darwin");
});

test("research shows its progress, by keyboard alone and at a phone's width", async () => {
  const hosted = await hostedScout();
  const gate = new EventTarget();
  const opened = new Promise((resolve) => gate.addEventListener("open", resolve));
  hosted.server.model.agent = researcher({ challenger: (_, __, honest) => opened.then(() => honest) });
  await hosted.team.push(
    Object.fromEntries(Object.entries(FACT_FILES).map(([name, text]) => [`reports/${name}`, text])),
  );
  const page = await signedIn(hosted, hosted.team.apiKey, { viewport: PHONE });
  async function tabTo(target) {
    await target.waitFor();
    for (let presses = 0; !(await target.evaluate((element) => element === document.activeElement)); presses++) {
      expect(presses).toBeLessThan(30);
      await page.keyboard.press("Tab");
    }
  }
  for (const target of [page.button("Menu"), page.link("Research")]) {
    await tabTo(target);
    await page.keyboard.press("Enter");
  }
  await tabTo(page.getByLabel("Question"));
  await page.keyboard.type(QUESTION);
  await tabTo(page.button("Start research"));
  await page.keyboard.press("Enter");
  await page.sees('Searched for "Project Kelp pack"');
  gate.dispatchEvent(new Event("open"));
  await page.getByRole("heading", { name: "Counter-argument" }).waitFor();
});

test("darwin ui signs in by its link, and writes a correction to the folder", async () => {
  const ws = workspace(skillFiles());
  const child = spawn(process.execPath, [BUILT_CLI, "ui", "--port", "0", "--json"], {
    cwd: ws.root,
    env: { ...process.env, ...ws.env },
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const page = await openBrowser(JSON.parse((await once(child.stdout, "data"))[0]).url);
  await page.sees("you have 1 skill");
  expect(page.url()).not.toContain("key");
  await addCorrection(page, "The star count had no source.", RULE);
  expect(ws.read(ERRORS)).toContain(RULE);
  await page.visit("/settings");
  expect(await page.getByRole("heading", { level: 2 }).allTextContents()).toEqual(["Schedule"]);
});

test("untick a rule that is on offer for the standing instructions, and approve the rest", async () => {
  const server = await hostedService();
  const team = await server.addTeam();
  const ws = team.folder({ "CLAUDE.md": "## Rules\n\n- Be brief.\n" });
  for (const fix of ["Give times in UTC.", "Indent with tabs.", "Be brief."])
    await ws.darwin("correct", "--error", `It went against this: ${fix}`, "--fix", fix);
  const page = await signedIn({ server, team });
  await ws.darwin("sync");
  await runJob(page, "sweep");
  await page.card("In the standing instructions").getByText("CLAUDE.md:3").waitFor();
  await page.link("Review the edit").click();
  await page.locator(".inbox-item").getByLabel("Indent with tabs.").uncheck();
  await decideNow(page, "Approve");
  await ws.darwin("sync");
  expect(ws.read("CLAUDE.md")).toBe("## Rules\n\n- Be brief.\n- Give times in UTC.\n");
});
