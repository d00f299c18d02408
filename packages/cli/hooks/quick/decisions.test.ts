import { expect, test } from "vitest";
import { decisionIn } from "./decisions.js";

test("a draft is not decided in a chat, where the hook would have to wait for its test", () => {
  expect(decisionIn("darwin approve p-1a2b")).toEqual({ verb: "approve", proposals: ["p-1a2b"] });
  for (const message of ["darwin approve d-1a2b", "darwin approve p-1a2b d-1a2b", "darwin approve desk"])
    expect(decisionIn(message)).toBeUndefined();
});
