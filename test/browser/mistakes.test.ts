import { expect, test } from "vitest";
import { hostedScout, hostedService } from "../support/hosted.js";
import { SCOUT } from "../support/workspace.js";
import { openBrowser } from "./support/browser.js";
import { fiveWeeks } from "./support/busy-team.js";
import { GENERATED, PNPM } from "./support/coding-chats.js";

async function signedIn({ server, team }) {
  const page = await openBrowser(server.url);
  await page.signIn(team.apiKey);
  return Object.assign(page, {
    row: (words) => page.locator(".mistake", { hasText: words }),
    listed: () => page.locator(".mistake h3").allTextContents(),
  });
}

test("the first page names the mistake that came back, leads to its trace, and guards it", async () => {
  const hosted = await fiveWeeks();
  const page = await signedIn(hosted);
  await page.sees("1 of 4 mistakes came back.");
  // The README's picture.
  if (process.env.SCREENSHOTS) {
    await page.getByRole("link", { name: /EFS\) \d+/ }).waitFor();
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/dashboard.png`, fullPage: true });
  }
  expect((await page.listed())[0]).toBe(GENERATED.said);
  await page.row(GENERATED.said).getByRole("img", { name: "before the correction, and 3 times since" }).waitFor();
  await page.row("server's zone").getByText("agents are told, but nothing checks").waitFor();

  await page.button("Add a check").click();
  await page.getByLabel("Question").fill("Does it keep to UTC?");
  await page.getByRole("dialog").locator('[name="value"]').fill("date +%Z");
  await page.confirm("Add a check");
  await page.row("server's zone").getByText("their work is checked").waitFor();

  await page.link("2 Stopped").click();
  await expect.poll(async () => (await page.listed()).length).toBe(2);
  expect(await page.row(PNPM.said).textContent()).toMatch(/Stopped.*stopped 3 attempts.*Guarded/);
  expect(await page.row("download count").textContent()).toMatch(/Stopped.*Proved/);

  await page.link("1 Came back").click();
  await page.link(GENERATED.said).click();
  await page.link("Open the trace").first().click();
  await page.sees("src/generated/client.ts");
  expect(page.url()).toMatch(/#\/traces\/.+\?rule=r-/);
  await page.goBack();
  await page.button("Turn on the guard").click();
  await page.sees("a guard steps in");
  expect((await hosted.team.get("/status")).guards).toHaveLength(2);
});

test("a new team is told the first steps, and its fitness has no score above an empty chart", async () => {
  const server = await hostedService();
  const team = await server.addTeam();
  const page = await signedIn({ server, team });
  await page.getByText("How to connect").click();
  await page.sees(`darwin login ${server.url}`);
  expect(await page.getByRole("main").textContent()).not.toMatch(/inbox|\b0 /);
  await page.visit("/fitness");
  await page.sees("There is no score yet.");

  await team.push({ "skills/notes/SKILL.md": "---\nname: notes\ndescription: Takes notes.\n---\n\nBe brief.\n" });
  await team.call("POST", "/activity", { agent: "notes", outcome: "success" });
  const { efs } = await team.get("/fitness");
  await page.visit("/fitness");
  await page.getByRole("heading", { name: `${efs} of 100` }).waitFor();
  expect(await page.locator(".chart .plain li").allTextContents()).toEqual([`30 Mar 2026 · EFS: ${efs}`]);
});

test("many mistakes come a page at a time, and a hostile one stays text", async () => {
  const hosted = await hostedScout();
  const markup = "<script>alert(1)</script><img src=x onerror=alert(2)> [click](javascript:alert(3))";
  for (let n = 0; n < 25; n++)
    await hosted.team.call("POST", "/corrections", { skill: SCOUT, error: `${markup} number ${n}` });
  const page = await signedIn(hosted);
  const main = page.getByRole("main");
  const staysText = async () => expect(await main.locator('script, img, a:not([href^="#/"])').count()).toBe(0);
  await expect.poll(async () => (await page.listed()).length).toBe(20);
  await page.button("Show more").click();
  await expect.poll(async () => new Set(await page.listed()).size).toBe(25);
  await staysText();
  await page.row("number 9").getByRole("button", { name: "Add a fix" }).click();
  await page.getByLabel("The rule from now on").fill("Write plain text.");
  await page.confirm("Save");
  await page.row("number 9").getByRole("button", { name: "Run now" }).waitFor();
  await page.link(`${markup} number 7`).click();
  await page.getByRole("heading", { level: 2, name: `${markup} number 7` }).waitFor();
  await staysText();

  await page.button("Forget").click();
  await page.confirm("Forget");
  await page.sees("No such mistake");
  expect(await main.textContent()).not.toContain(markup);
});
