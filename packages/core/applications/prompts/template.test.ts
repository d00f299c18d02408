import fc from "fast-check";
import { expect, test } from "vitest";
import { fillVariables } from "#core/text";
import { inferTemplate } from "./infer.js";
import { groupByLikeness } from "./likeness.js";
import { matchTemplate, templateOf } from "./template.js";

const valuesIn = (template, prompt, known) => matchTemplate(templateOf(template), prompt, known)?.variables;
const inferred = (...systems) => inferTemplate(systems.map((system) => ({ system, variables: {} })));
const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 12 });
const value = textOf("a", "Ada", " ", "\n", ".", ": ", "$&", "{{x}}", "é", "日");

test("filling a template and matching it gives the values back, and what stood around it", () => {
  const name = fc.constantFrom("tier", "name", "_id", "constructor");
  const slot = fc.record({ name, words: textOf("Be ", "brief", ".", "\n", "(", "*") });
  const values = fc.record({ tier: value, name: value, _id: value, constructor: value });
  fc.assert(
    fc.property(fc.array(slot, { maxLength: 6 }), values, value, value, (slots, given, before, after) => {
      // Numbers keep each literal out of the values, where no reading could tell the two apart.
      const template = `Start 0 ${slots.map(({ name, words }, at) => `{{ ${name} }}${words}${at + 1}`).join("")}!`;
      const prompt = before + fillVariables(template, given) + after;
      const { variables, start, end } = matchTemplate(templateOf(template), prompt);
      expect([prompt.slice(0, start), prompt.slice(end)]).toEqual([before, after]);
      expect(fillVariables(template, variables)).toBe(fillVariables(template, given));
      if (slots.every(({ words }) => words === ""))
        expect(variables).toEqual(Object.fromEntries(slots.map(({ name }) => [name, given[name]])));
    }),
    { seed: 21, numRuns: 500 },
  );
});

test.each([
  ["Help {{name}}.", "Help J. Smith.\nToday is Monday.", { name: "J. Smith" }],
  ["You are {{role}} at Acme.", "You are on the web.\nYou are a clerk at Acme.", { role: "a clerk" }],
  ["{{a}} {{b}} is sold in ({{a}}), only", "New York pie is sold in (New York), only", { a: "New York", b: "pie" }],
  ["{{intro}}\n\nBe brief.", "Be brief.", { intro: "" }],
  ["Notes: {{notes}}", "Notes:", { notes: "" }],
  ["Use this:\r\n{{context}}", "Use this:\nOne.\n\nTwo.", { context: "One.\n\nTwo." }],
  ["Help {{name}} today.", "Help Ada tomorrow.", undefined],
])("%j in %j", (template, prompt, values) => {
  expect(valuesIn(template, prompt)).toEqual(values);
});

test("a stated value settles where its neighbour starts", () => {
  expect(valuesIn("Hi {{first}} {{last}}!", "Hi Mary Ann Ng!", { first: "Mary Ann" })).toEqual({
    first: "Mary Ann",
    last: "Ng",
  });
});

test("a prompt that would make a pattern backtrack for ever is only a miss", () => {
  const template = `${Array.from({ length: 200 }, (_, at) => `a{{v${at}}}`).join("")}b`;
  expect(valuesIn(template, "a".repeat(200_000))).toBeUndefined();
});

test("a template that is inferred from any prompts matches each of them", () => {
  const words = textOf("a ", "Be ", "brief", "\n", ".", ": ", "-", "1", "é", "日", "(");
  fc.assert(
    fc.property(fc.array(fc.tuple(words, words), { minLength: 2, maxLength: 5 }), words, (values, middle) => {
      const prompts = values.map(([a, b]) => `Start ${a}${middle}${b} end`);
      const template = inferred(...prompts);
      for (const prompt of prompts) expect(valuesIn(template, prompt)).toBeDefined();
    }),
    { seed: 21, numRuns: 200 },
  );
});

test("a value is taken whole, is named by its label, and has one name wherever it stands", () => {
  const prompt = (name, day, order) =>
    `Customer name: ${name}\nToday is ${day}. <order_id>${order}</order_id>\nSay goodbye to ${name}.`;
  expect(
    inferred(
      prompt("Ada Ng", "2026-03-01", "A-1001"),
      prompt("Bo de la Cruz", "2026-03-02", "A-1002"),
      prompt("Chen Li", "2026-03-09", "A-1003"),
    ),
  ).toBe(prompt("{{customer_name}}", "{{today}}", "{{order_id}}"));
});

test("a stated value is a variable even if it never varies, but not where it is the prompt's own word", () => {
  const template = "Serve {{shop}} in {{lang}}. This customer is {{tier}}. Only gold customers get refunds.";
  const samples = [
    { shop: "Acme", lang: "en", tier: "gold" },
    { shop: "Acme", lang: "fr", tier: "silver" },
  ].map((variables) => ({ system: fillVariables(template, variables), variables }));
  expect(inferTemplate(samples)).toBe(template);
});

test("retrieved passages neither part a prompt's sessions nor stay in its template", () => {
  const passage = (id) => Array.from({ length: 30 }, (_, at) => `fact${id}x${at} of the item${id}`).join(", ");
  const prompt = (passages) =>
    `Answer the customer from these passages and from nothing else:\n${passages}\n\nBe brief.`;
  const samples = Array.from({ length: 20 }, (_, at) => ({
    system: prompt(`${passage(at % 9)}\n${passage(9 + (at % 4))}\n${passage(13 + (at % 3))}`),
    variables: {},
    session: String(at),
  }));
  const groups = groupByLikeness(samples);
  expect(groups.map(inferTemplate)).toEqual([prompt("{{nothing_else}}")]);
});
