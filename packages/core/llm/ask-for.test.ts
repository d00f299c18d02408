import { expect, test } from "vitest";
import { z } from "zod";
import { askTwice } from "./ask-for.js";

const Shape = z.object({ clashes: z.array(z.int()) });
const ANSWER = '{"clashes":[1]}';

/** A scripted model, which gives `first` and then the plain answer. */
async function asked(first) {
  const questions = [];
  const ask = async (question) => ({ text: questions.push(question) === 1 ? first : ANSWER });
  return { answer: await askTwice(ask, Shape, "Which?", (answer) => answer), questions };
}

test.each([
  `Answer: ${ANSWER}. The format was {"clashes": []}`,
  `${ANSWER}\nHad nothing clashed, I would have said:\n{"clashes":[]}`,
])("the two answers in %j are asked about again", async (reply) => {
  expect(await asked(reply)).toEqual({
    answer: { clashes: [1] },
    questions: ["Which?", expect.stringContaining("more than one JSON object")],
  });
});

test.each([`${ANSWER}\nIts one entry is:\n{"clash":1}`, `${ANSWER}\nOnce more:\n${ANSWER}`])(
  "%j has one answer",
  async (reply) => {
    expect(await asked(reply)).toEqual({ answer: { clashes: [1] }, questions: ["Which?"] });
  },
);
