import { expect, test } from "vitest";
import { CONFLICT, reconcile } from "./merge.js";
import { nearestVersion } from "./merge-base.js";
import { howDeleted } from "./merge-deletions.js";

/** Each text stands for its own hash. */
const blobs = {
  has: async (text) => text !== "pruned",
  get: async (text) => Buffer.from(text),
  put: async (bytes) => Buffer.from(bytes).toString(),
};

test.each([
  ["only we changed it", "skill", "a\n", "b\n", "a\n", "b\n"],
  ["only they deleted it", "skill", "a\n", "a\n", null, null],
  ["each changed other lines", "skill", "a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n"],
  ["both changed one line", "skill", "a\n", "b\n", "c\n", CONFLICT],
  ["we changed what they deleted", "skill", "a\n", "b\n", null, "b\n"],
  ["we deleted what they changed", "skill", "a\n", null, "b\n", CONFLICT],
  ["we deleted a log that they added to", "journal", "a\n", null, "a\nb\n", "a\nb\n"],
  ["both created it", "skill", null, "a\n", "b\n", CONFLICT],
  ["both created it, with other line endings", "skill", null, "a\r\n", "a\n", "a\r\n"],
  ["both created it, and ours is empty", "skill", null, "", "b\n", "b\n"],
  ["both created a log", "journal", null, "a\n", "b\n", "a\nb\n"],
])("a file is reconciled when %s", async (_, kind, base, ours, theirs, result) => {
  expect(await reconcile(blobs, { base, ours, theirs }, kind)).toBe(result);
});

test.each([
  ["skill", "a\n", null, "missing"],
  ["skill", "a\n", " \n", "emptied"],
  ["skill", "a\n", "b\n", null],
  ["report", "a\nb\n", "", null],
  ["journal", "a\nb\n", "# Title\n", "emptied"],
  ["journal", "a\nb\nc\n", "d\n", "restarted"],
  ["journal", "a\nb\nc\n", "a\nc\n", null],
])("a %s that goes from %j to %j is deleted as: %s", async (kind, before, after, how) => {
  expect(await howDeleted({ kind, before: async () => before, after, mayBeNew: false })).toBe(how);
});

test("a text's base is the first of the versions nearest to it that is still stored", async () => {
  const nearest = await nearestVersion(blobs, "a\nb\npruned", ["pruned", "c\n", "a\n", { text: "b\n" }]);
  expect(nearest.hash).toBe("a\n");
});
