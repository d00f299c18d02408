import { expect, test } from "vitest";
import { toKeep } from "../traces/keep.js";
import { scoreTrace } from "./assertions.js";

const said = (type, text) => ({ type, text, at: null });
const STORED = toKeep({
  client: "claude-code",
  session: null,
  steps: [said("user", "Who do I write to?"), said("assistant", "Sorry. Write to help@acme.com.")],
});

test.each([
  ["contains", "help@acme.com", "error"],
  ["contains-any", ["@acme.com", "the portal"], "error"],
  ["regex", "help@acme\\.com", "error"],
  ["not-regex", "\\w+@\\w+", "error"],
  ["not-icontains", "sorry", "fail"],
  ["contains", "Write to", "pass"],
])("on a reply whose address is masked, %s %j gives %s", (type, value, result) => {
  expect(scoreTrace([{ id: "a", check: null, fix: null, type, value }], STORED)).toMatchObject([{ result }]);
});
