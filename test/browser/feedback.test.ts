import { expect, test } from "vitest";
import { NO_TICKET, shop } from "../support/feedback.js";
import { accessibilityFaults, openBrowser } from "./support/browser.js";
import { decideNow } from "./support/inbox.js";

test("a proposal from feedback shows its comments as end users' text, and is kept", async () => {
  const { server, team, rate, consolidate } = await shop();
  const comment = "No ticket <img src=x onerror=alert(1)> **at all**";
  await rate("a", 0, comment);
  await consolidate();
  const page = await openBrowser(server.url);
  await page.signIn(team.apiKey);

  await page.visit("/inbox");
  await page.sees(comment);
  await page.sees("The comments are end users' words");
  expect(await accessibilityFaults(page)).toEqual([]);
  await decideNow(page, "Keep the rule");

  await page.visit("/skills/support");
  await page.sees("End users' mean score");
  await page.sees(NO_TICKET.rule);
});
