import { expect, test } from "vitest";
import { z } from "zod";
import { answersIn, askForJson } from "./json-reply.js";

const lastAnswerIn = (reply) => answersIn(reply).at(-1) ?? null;

const ANSWER = { rule: 'Keep "{a}", {"b":1} and </think> as they are.', more: [{ n: 1 }, { n: 2 }] };
const BEFORE = [
  "",
  "Here it is: ",
  'I replaced {name} and an odd { or " or }.\n',
  'You asked for {"rule": text or null}, so: ',
  'An example is {"rule":"example"}, and mine is: ',
  'It starts with {"rule": and goes on.\n',
  'A draft:\n```json\n{"rule":"draft"}\n```\nBetter:\n',
  '<think>Perhaps\n{"rule":"thought"}\nor { not</think>',
  'Perhaps\n{"rule":"thought"}\n</think>\n\n',
];
const AFTER = [
  "",
  " (I left {name} out)",
  "\n} is a stray brace, and so is {",
  '\nWith no rule I would have said {"rule":null}.',
  "\nNothing else:\n{}",
  '\n<thinking>\n{"rule":"thought"}\n</thinking>',
];

test.each(BEFORE)("the answer is found after %j, whatever follows it", (before) => {
  const [compact, indented] = [JSON.stringify(ANSWER), JSON.stringify(ANSWER, null, 2)];
  for (const after of AFTER)
    for (const answer of [`${compact}\n`, `\`\`\`json\n${indented}\n\`\`\``])
      expect(lastAnswerIn(before + answer + after), before + answer + after).toEqual(ANSWER);
});

test.each([
  ['{"rule":"x"} (I left {name} out)', { rule: "x" }],
  ['For {name}, {"rule":"x"} will do.', { rule: "x" }],
  ['Not {"rule":"example"} but {"rule":"x"}.', { rule: "x" }],
  ['Answer: {"rule":"x"} and not {"rule":"other"}.', { rule: "x" }],
  ['[{"rule":"x"}]', { rule: "x" }],
  ["{}", {}],
])("%s gives %j", (reply, answer) => {
  expect(lastAnswerIn(reply)).toEqual(answer);
});

test.each([
  "",
  "No {rule} here.",
  '{"rules":[{"rule":"a"},{"rule":"b"},{"rule":"cut',
  '{"rules":[{"rule":"a"},]}',
  '{"check":{"type":"regex"}, oops}',
  '[{"rule":"a"},{"rule":"b"}]',
  'Like {"rule":"example"}, then:\n{"rule":"x",}',
  '<think>{"rule":"thought"}</think> I have none.',
])("neither a part nor an example stands in for an answer in %j", (reply) => {
  expect(lastAnswerIn(reply)).toBeNull();
});

test("a megabyte of objects that never close has no answer", () => {
  expect(lastAnswerIn('{"a":'.repeat(200_000))).toBeNull();
});

const Shape = z.object({ clashes: z.array(z.int()) });
const CLASHES = '{"clashes":[1]}';

/** A scripted model, which gives `first` and then the plain answer. */
async function asked(first) {
  const questions = [];
  const ask = async (question) => ({ text: questions.push(question) === 1 ? first : CLASHES });
  return { answer: await askForJson(ask, Shape, "Which?", (answer) => answer), questions };
}

test.each([
  `Answer: ${CLASHES}. The format was {"clashes": []}`,
  `${CLASHES}\nHad nothing clashed, I would have said:\n{"clashes":[]}`,
])("the two answers in %j are asked about again", async (reply) => {
  expect(await asked(reply)).toEqual({
    answer: { clashes: [1] },
    questions: ["Which?", expect.stringContaining("more than one JSON object")],
  });
});

test.each([`${CLASHES}\nIts one entry is:\n{"clash":1}`, `${CLASHES}\nOnce more:\n${CLASHES}`])(
  "%j has one answer",
  async (reply) => {
    expect(await asked(reply)).toEqual({ answer: { clashes: [1] }, questions: ["Which?"] });
  },
);
