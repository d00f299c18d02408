import { expect, test } from "vitest";
import { judge } from "./judge.js";

const QUESTION = { check: "Does it name a city?", task: null, output: "We met in Lisbon." };
const YES = '{"quote":"in Lisbon","answer":"yes"}';
const NO = '{"quote":"","answer":"no"}';

test("a reply with two verdicts that differ is asked for again", async () => {
  const asked = [];
  const ask = async (_, user) => (asked.push(user) === 1 ? `${YES}\n${NO}` : YES);
  expect(await judge(QUESTION, 0, ask)).toMatchObject({ result: "pass" });
  expect(asked[1]).toContain("more than one JSON object");
});

test("a judge that gives two verdicts again has decided nothing", async () => {
  expect(await judge(QUESTION, 0, async () => `${NO}\n${YES}`)).toMatchObject({ result: "error" });
});
