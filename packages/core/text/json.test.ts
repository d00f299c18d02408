import { expect, test } from "vitest";
import { jsonIn } from "./json.js";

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
      expect(jsonIn(before + answer + after), before + answer + after).toEqual(ANSWER);
});

test.each([
  ['{"rule":"x"} (I left {name} out)', { rule: "x" }],
  ['For {name}, {"rule":"x"} will do.', { rule: "x" }],
  ['Not {"rule":"example"} but {"rule":"x"}.', { rule: "x" }],
  ['Answer: {"rule":"x"} and not {"rule":"other"}.', { rule: "x" }],
  ['[{"rule":"x"}]', { rule: "x" }],
  ["{}", {}],
])("%s gives %j", (reply, answer) => {
  expect(jsonIn(reply)).toEqual(answer);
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
  expect(jsonIn(reply)).toBeNull();
});

test("a megabyte of objects that never close has no answer", () => {
  expect(jsonIn('{"a":'.repeat(200_000))).toBeNull();
});
