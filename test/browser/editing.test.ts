import { join } from "node:path";
import { expect, test } from "vitest";
import { folderDashboard } from "../support/folder-dashboard.js";
import { hostedScout, hostedService } from "../support/hosted.js";
import { FACT_FILES, FACTS, QUESTION, researcher } from "../support/scripted-researcher.js";
import { ERRORS, SCOUT, SKILL, SKILL_TEXT, workspace } from "../support/workspace.js";
import { accessibilityFaults, openBrowser, PHONE, WIDE } from "./support/browser.js";

async function signedIn({ server, team }) {
  const page = await openBrowser(server.url);
  await page.signIn(team.apiKey);
  return page;
}

/** Opens a dialog, fills its fields by their labels, and leaves it open. */
async function fill(page, button, fields) {
  await button.click();
  for (const [label, value] of Object.entries(fields)) {
    const field = page.getByRole("dialog").getByLabel(label, { exact: true });
    await (typeof value === "string" ? field.fill(value) : field.selectOption(value));
  }
}

const within = (place, name) => place.getByRole("button", { name, exact: true });

async function look(page, name) {
  expect(await accessibilityFaults(page), name).toEqual([]);
  if (!process.env.SCREENSHOTS) return;
  const fullPage = (await page.getByRole("dialog").count()) === 0;
  for (const [viewport, colorScheme] of [
    [PHONE, "dark"],
    [WIDE, "light"],
  ] as const) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `editing-${name}-${viewport.width}.png`), fullPage });
  }
}

test("a new team goes from nothing to a skill that has learned a correction, with no command line", async () => {
  const server = await hostedService();
  const team = await server.addTeam();
  const page = await signedIn({ server, team });
  await page.link("Skills").click();
  await page.sees("There are no skills yet");
  await look(page, "no-skills");
  await fill(page, page.button("Add a skill"), {
    Name: "My Reply",
    Description: "Answers customers.",
    Text: "Be brief.",
  });
  await within(page.getByRole("dialog"), "Add a skill").click();
  await page
    .getByRole("alert")
    .getByText(/^Name must be lower-case letters/)
    .waitFor();
  await look(page, "add-skill");
  await page.getByLabel("Name").fill("reply");
  await page.confirm("Add a skill");
  await page.sees("None has been corrected yet");
  await look(page, "new-skill");

  await fill(page, page.button("Add a correction"), { "What went wrong": "It said sory." });
  await look(page, "add-correction");
  await page.confirm("Add a correction");
  await fill(page, page.button("Add a fix"), {
    "What went wrong": "It said sorry.",
    "The rule from now on": "Do not apologse.",
  });
  await page.confirm("Save");
  await page.card("Mistakes").getByRole("link", { name: "It said sorry." }).click();
  await fill(page, page.button("Reword").first(), { "The rule": "Never ask before deleting." });
  await within(page.getByRole("dialog"), "Save").click();
  await page.getByLabel("Use these words anyway").waitFor();
  await look(page, "reword");
  await page.getByLabel("The rule", { exact: true }).fill("Do not apologise.");
  await page.confirm("Save");
  await page.link("Rules").click();
  await page.card("Learned").waitFor();
  await fill(page, page.button("Add a check"), { Question: "Is it free of apologies?", Text: "sorry" });
  await look(page, "add-check");
  await page.confirm("Add a check");
  expect((await team.get("/mistakes")).items).toMatchObject([{ rule: "Do not apologise.", stage: "checked" }]);

  await page.visit("/skills/reply");
  await fill(page, page.button("Add a case"), { Prompt: "Where is my parcle?" });
  await page.confirm("Add a case");
  await fill(page, within(page.card("Cases"), "Edit"), { Prompt: "Where is my parcel?" });
  await page.confirm("Save");
  await fill(page, within(page.card("Checks"), "Edit"), { "It passes when": { value: "word-count" }, Words: "80" });
  await page.confirm("Save");
  await page.card("Checks").getByText("80 words").waitFor();
  await team.call("POST", "/outputs", { skill: "reply", text: "word ".repeat(90) });
  await team.run("scoring");
  await page.visit("/skills/reply");
  await look(page, "skill");
  expect(await team.get("/skills/reply")).toMatchObject({
    prompts: [{ prompt: "Where is my parcel?" }],
    assertions: [{ value: { max: 80 }, fix: "Do not apologise.", passed: 0, total: 1 }],
  });
  for (const path of ["rules", "corrections"]) {
    await page.visit(`/${path}`);
    await look(page, path);
  }
});

test("in a folder, a chosen SKILL.md is added, an edit that collides is kept in its box, and the skill is removed", async () => {
  const ws = workspace({});
  const page = await openBrowser((await folderDashboard(ws, "--no-open")).link);
  await page.link("Skills").click();
  await page.button("Add a skill").click();
  const file = { name: "SKILL.md", mimeType: "text/markdown", buffer: Buffer.from(SKILL_TEXT) };
  await page.getByLabel("Or choose a SKILL.md").setInputFiles(file);
  await page.getByLabel("Description").waitFor({ state: "hidden" });
  await page.confirm("Add a skill");
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);

  const [mine, theirs] = ["exact", "plain"].map((word) => SKILL_TEXT.replace("short", word));
  await fill(page, page.button("Edit text"), { [SKILL]: mine });
  ws.write(SKILL, theirs);
  // The first refusal has the page fetched again, which must not make the second a way past it.
  for (const _ of [1, 2]) {
    await within(page.getByRole("dialog"), "Save").click();
    await page.getByRole("alert").getByText("Someone else changed").waitFor();
  }
  await look(page, "collision");
  expect([await page.getByLabel(SKILL).inputValue(), ws.read(SKILL)]).toEqual([mine, theirs]);
  await page.confirm("Cancel");

  await page.button("Remove skill").click();
  await page.getByRole("heading", { name: `Remove ${SCOUT}?` }).waitFor();
  await page.confirm("Remove skill");
  await page.sees("There are no skills yet");
  expect([ws.has(SKILL), ws.has(ERRORS)]).toEqual([false, false]);
});

test("added documents are researched, and a citation opens at its passage, as text", async () => {
  const hosted = await hostedScout();
  hosted.server.model.agent = researcher();
  const page = await signedIn(hosted);
  await page.link("Research").click();
  await page.sees("such as those in docs/");
  expect(await page.getByLabel("Where to look").count()).toBe(0);
  const markup = "<img src=x onerror=alert(1)> stands here.";
  await page.button("Add documents").click();
  await page.getByLabel("Files").setInputFiles(
    Object.entries(FACT_FILES).map(([path, text]) => ({
      name: `${path.replace(/.*\/|\..*/g, "")}.txt`,
      mimeType: "text/plain",
      buffer: Buffer.from(`${text}\n\n${markup}`),
    })),
  );
  await page.confirm("Add documents");
  await look(page, "research");
  await page.getByLabel("Question").fill(QUESTION);
  await page.button("Start research").click();
  await page
    .getByRole("listitem")
    .filter({ hasText: FACTS.battery.slice(0, 40) })
    .locator("cite button")
    .first()
    .click();
  expect(await page.locator("mark").first().textContent()).toContain(FACTS.battery);
  await page.getByRole("dialog").getByText(markup).first().waitFor();
  await look(page, "passage");
  await page.confirm("Close");
  await look(page, "brief");
  await page.button("Remove").click();
  await page.confirm("Remove");
  await page.sees("None yet. Ask a question");
});

test("a secret that is shown once stays through another, a second rotation and a visit elsewhere", async () => {
  const hosted = await hostedScout();
  const page = await signedIn(hosted);
  const works = async (key) => (await hosted.team.as(key)("GET", "/rules")).status === 200;
  const own = page.getByRole("row", { name: /\(you\)/ });
  await page.link("Settings").click();
  await page.sees("weekly digest");
  for (const _ of [1, 2]) {
    await within(own, "Rotate").click();
    await page.confirm("Rotate");
  }
  expect(await works(hosted.team.apiKey)).toBe(true);
  await fill(page, within(own, "Rotate"), { "Minutes that the old key still works": "0" });
  await page.confirm("Rotate");
  await fill(page, page.button("Add key"), { Name: "ci" });
  await page.confirm("Add key");
  await page.link("Rules").click();
  await page.link("Settings").click();
  const keys = ["admin", "ci"].map((name) => page.getByLabel(`The key of ${name}. It is shown`).inputValue());
  expect(await Promise.all([hosted.team.apiKey, ...keys].map(async (key) => works(await key)))).toEqual([
    false,
    true,
    true,
  ]);
  await look(page, "settings");
  await within(own, "Revoke").click();
  await within(page.getByRole("dialog"), "Revoke").click();
  await page.sees("This would sign you out");
});
