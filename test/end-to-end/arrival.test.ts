import { expect, onTestFinished, test, vi } from "vitest";
import { workspace } from "../support/workspace.js";

const RULES = ["Use npm.", "Use yarn."];

test.each([RULES, RULES.toReversed()])("of %j and %j in one millisecond, the second is the newer", async (...fixes) => {
  const now = vi.spyOn(Date, "now").mockReturnValue(Date.now());
  onTestFinished(() => now.mockRestore());
  const ws = workspace();
  for (const fix of fixes) await ws.json("correct", "--error", `It ignored: ${fix}`, "--fix", fix);
  expect((await ws.json("consolidate")).conflicts).toMatchObject([{ newer: { text: fixes[1] } }]);
});
