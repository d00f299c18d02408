import { expect, test } from "vitest";
import { DESK, DESK_SKILL, DESK_TEXT, deskAgent, THANK } from "../support/bare-skill.js";
import { hostedScout, hostedService } from "../support/hosted.js";
import { caseWriter } from "../support/scripted-model.js";
import { NO_NPM } from "../support/traced-team.js";
import { holdReplies } from "../support/troubled-model.js";
import { openBrowser } from "./support/browser.js";
import { decideNow } from "./support/inbox.js";

test("each next step of a mistake leads on, and its row then tells the truth", async () => {
  const server = await hostedService();
  const team = await server.addTeam();
  Object.assign(server.model, { agent: deskAgent, caseWriter: caseWriter() });
  await team.push({ "darwin.yaml": "samples: 1\n", [DESK_SKILL]: DESK_TEXT });
  await team.correct("It never thanked them.", THANK, DESK);
  const page = await openBrowser(server.url);
  await page.signIn(team.apiKey);
  await page.link("Rules").click();
  await page.sees("1 new correction is listed here after the next run");

  await page.goBack();
  await page.button("Run now").click();
  await page.sees("Waits for checks");
  await page.link("Skills").click();
  await page.link("Waits for checks").waitFor();
  await page.link("Mistakes").click();
  await page.link("Decide").click();
  await page.sees(/The reply (starts with|matches a pattern|contains)/);
  const release = holdReplies(server.model);
  await decideNow(page, "Add them and test");
  await page.link("Mistakes").click();
  await page.sees(`The rule is being tested as an edit to ${DESK}.`);
  release();
  await page.getByText("a test showed that the rule helps").waitFor({ timeout: 20_000 });

  await team.call("POST", "/reverts", { target: DESK, reason: "Too stiff." });
  await server.service.idle();
  await page.visit("/");
  await page.button("Reword").click();
  await page.getByLabel("The rule").fill('Open with "Thanks for writing in", and then help.');
  await page.confirm("Save");
  await page.button("Run now").click();
  await page.sees("1 skill improved.");
  expect(await team.file(DESK_SKILL)).toContain("and then help");

  await page.visit(`/skills/${DESK}`);
  await page.button("Remove skill").click();
  await page.confirm("Remove skill");
  await page.visit("/");
  await page.sees(`There is no skill ${DESK}.`);

  await team.correct("It ran npm install.", NO_NPM.fix, null);
  await page.visit("/");
  await page.button("Add a check").click();
  await page.getByLabel("Question").fill("Does it keep to pnpm?");
  await page.getByLabel("Commands").fill("npm");
  await page.confirm("Add a check");
  await page.button("Turn on the guard").click();
  await page.locator(".mistake").getByText("How to connect").click();
  await page.sees(`darwin login ${server.url}`);
});

test("a double click decides on one item, and sends a dialog once", async () => {
  const server = await hostedService();
  const team = await server.addTeam();
  for (const name of ["build", "dist"]) await team.correct(`It left ${name}.`, `Run rm -rf ${name} first.`, null);
  await team.run("consolidation");
  const page = await openBrowser(server.url);
  await page.signIn(team.apiKey);
  await page.visit("/inbox");
  await page.button("Release the rule").dblclick();
  await page.sees(/^1 item$/);

  await page.visit("/settings");
  await page
    .getByRole("row", { name: /\(you\)/ })
    .getByRole("button", { name: "Rotate" })
    .click();
  const rotations = [];
  page.on("request", (request) => request.url().endsWith("rotate") && rotations.push(request.url()));
  await page.getByRole("dialog").getByRole("button", { name: "Rotate" }).dblclick();
  await page.sees("It is shown only this once");
  expect(rotations).toHaveLength(1);
});

test("a refused setting is named by its label", async () => {
  const { server, team } = await hostedScout();
  const page = await openBrowser(server.url);
  await page.signIn(team.apiKey);
  await page.visit("/settings");
  await page.getByLabel("Sweep").fill("soon");
  await page.getByLabel("Time zone").fill("Mars");
  await page.button("Save schedule").click();
  await page.sees(/^Time zone must be.*Sweep must be/s);
});
