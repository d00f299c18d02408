import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { plainDisagreements } from "#core/research";
import { checkAnswer } from "./check-answer.js";
import { checkStatement } from "./check-claim.js";
import { passagesAbout } from "./passages.js";

/** Hard cases, written and labelled by a model. */
const EXAMPLES = JSON.parse(readFileSync("test/support/claim-examples.json", "utf8"));

const check = (text, quote, page) => checkStatement({ text, quote }, "Notes", passagesAbout(page, page));
const claimOf = (text, source = "a") => ({ text, quote: text, source, title: "Notes", date: "2026-03-30" });

test("a fair paraphrase is never lost, and an unfair one is never kept", () => {
  for (const { passage, claim, isFair } of EXAMPLES) {
    const { verified } = check(claim, passage, passage);
    if (isFair) expect(passage, claim).toContain(verified?.quote);
    else expect(verified?.text).not.toBe(claim);
  }
});

test("a name may take the place of a pronoun, if the context has it", () => {
  const page = "Ampere is a ferry in Norway. It carries 120 cars on each crossing.";
  const textFor = (name) =>
    check(`${name} carries 120 cars on each crossing.`, "It carries 120 cars", page).verified.text;
  expect([textFor("Ampere"), textFor("Volta")]).toEqual([
    "Ampere carries 120 cars on each crossing.",
    "It carries 120 cars on each crossing.",
  ]);
});

test("whatever a model and a page say, a verified quote is in the page", () => {
  const word = fc.constantFrom(
    ..."The ferry It is not 40 km. 2.5% fast! Ampere, 「船」。 e.g. (a) \n - # :".split(" "),
  );
  const text = fc.array(word, { minLength: 6, maxLength: 40 }).map((words) => words.join(" "));
  let verifiedCount = 0;
  fc.assert(
    fc.property(text, text, fc.nat(30), (page, claim, from) => {
      const { verified } = check(claim, page.slice(from), page);
      verifiedCount += verified ? 1 : 0;
      for (const part of verified?.quote.split(" … ") ?? []) expect(page).toContain(part);
    }),
    { seed: 9, numRuns: 300 },
  );
  expect(verifiedCount).toBeGreaterThan(30);
});

test.each([
  ["Ampere carries 120 cars and 1,500 people [1][2].", true],
  ["Ampere carries 1.5 thousand people [2].", true],
  ["Ampere carries 1,500 cars and 120 people [1][2].", false],
  ["Ampere cut costs by 60% [3].", false],
  ["Ampere cut costs by up to 60 percent [3].", true],
  ["Ampere raised costs by up to 60% [3].", false],
  ["Ampere did not cut costs by up to 60% [3].", false],
  ["Reuters says Ampere carries 120 cars [1].", false],
  ["Ampere carries over 120 cars [1].", false],
  ["Ampere carries a million cars [1].", false],
])("in an answer, %s stands: %s", (sentence, stands) => {
  const claims = ["Ampere carries 120 cars.", "Ampere carries 1,500 people.", "Ampere cut costs by up to 60%."];
  const grounds = {
    question: "Is it good?",
    claims: claims.map((each) => claimOf(each)),
    against: [],
    instructions: "",
  };
  expect(checkAnswer(sentence, grounds).unverified).toHaveLength(stands ? 0 : 1);
});

test.each([
  ["Ampere has a timeout of 30 seconds.", "Ampere has a timeout of 2 minutes.", true],
  ["Ampere carries 2000 cars a day.", "Ampere carries 3500 cars a day.", true],
  ["Ampere is certified for fog.", "Ampere is not certified for fog.", true],
  ["Ampere carries 120 cars a trip.", "Ampere carries 360 passengers a trip.", false],
  ["Alpha has a timeout of 30 seconds.", "Beta has a timeout of 60 seconds.", false],
  ["Ampere carried 10 cars in 2020.", "Ampere carried 30 cars in 2024.", false],
  ["The timeout is 30 seconds.", "The timeout is 60 seconds.", false],
])("%s / %s disagree: %s", (a, b, disagree) => {
  expect(plainDisagreements([claimOf(a, "a"), claimOf(b, "b")])).toEqual(disagree ? [[0, 1]] : []);
});
