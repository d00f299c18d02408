import { join } from "node:path";
import { expect, test } from "vitest";
import { hostedService } from "../support/hosted.js";
import { accessibilityFaults, openBrowser, PHONE, WIDE } from "./support/browser.js";
import { busyTeam } from "./support/busy-team.js";

const LISTS = [
  "inbox",
  "skills",
  "guards",
  "traces",
  "corrections",
  "rules",
  "runs",
  "fitness",
  "research",
  "settings",
];
const PAGES = { mistakes: "/", ...Object.fromEntries(LISTS.map((name) => [name, `/${name}`])) };
const LOOKS = [
  ["wide", WIDE, "light"],
  ["phone", PHONE, "dark"],
];

/** With SCREENSHOTS set to a folder, it also saves a picture of each. */
async function faultsOf(page, name) {
  const faults = [];
  for (const [look, viewport, colorScheme] of LOOKS) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    faults.push(...(await accessibilityFaults(page)).map((fault) => `${name}, ${look}: ${fault}`));
    if (await page.evaluate(() => document.documentElement.scrollWidth > window.innerWidth))
      faults.push(`${name}, ${look}: it scrolls sideways`);
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${look}.png`), fullPage: true });
  }
  if ((await page.getByRole("alert").count()) > 0)
    faults.push(`${name}: ${await page.getByRole("alert").allTextContents()}`);
  return faults;
}

async function tour(page, pages, prefix) {
  const faults = [];
  for (const [name, path] of Object.entries(pages)) {
    await page.visit(path);
    faults.push(...(await faultsOf(page, `${prefix}-${name}`)));
  }
  return faults;
}

test("every page of a busy team passes axe, and fits a phone", async () => {
  const { server, team, details } = await busyTeam();
  const page = await openBrowser(server.url);
  await page.signIn(team.apiKey);
  const faults = await tour(page, { ...PAGES, ...details }, "full");
  await page.visit(details["waiting-edit"]);
  await page.button("Approve").click();
  expect([...faults, ...(await faultsOf(page, "full-dialog"))]).toEqual([]);
});

test("so does every page of a new team, and the sign-in page", async () => {
  const server = await hostedService();
  const team = await server.addTeam();
  const page = await openBrowser(server.url);
  await page.sees("Sign in to Darwin");
  const faults = await faultsOf(page, "empty-sign-in");
  await page.signIn(team.apiKey);
  faults.push(...(await tour(page, PAGES, "empty")));
  await team.push({ "skills/notes/SKILL.md": "---\nname: notes\ndescription: Takes notes.\n---\n\nBe brief.\n" });
  expect([...faults, ...(await tour(page, { skill: "/skills/notes" }, "empty"))]).toEqual([]);
});
