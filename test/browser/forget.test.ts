import { expect, test } from "vitest";
import { folderDashboard } from "../support/folder-dashboard.js";
import { filesWith, MISTAKE, WORD } from "../support/forgetting.js";
import { workspace } from "../support/workspace.js";
import { openBrowser } from "./support/browser.js";

test.each(["/corrections", "/rules"])("a mistyped correction is forgotten from %s", async (path) => {
  const ws = workspace();
  await ws.darwin("correct", ...MISTAKE);
  await ws.darwin("consolidate");
  const page = await openBrowser((await folderDashboard(ws, "--no-open")).link);
  await page.getByRole("heading", { name: "Mistakes", level: 1 }).waitFor();
  await page.visit(path);
  await page.button("Forget").click();
  await page.confirm("Forget");
  await page.sees("It is forgotten.");
  await page.getByText(WORD).first().waitFor({ state: "detached" });
  expect(filesWith(ws)).toEqual([]);
});
