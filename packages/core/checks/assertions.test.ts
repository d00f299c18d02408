import { expect, test } from "vitest";
import { assertionFault, lessonFor, ruleFor, scoreOutput } from "./assertions.js";
import { mapWithinLimits } from "./safe-regex.js";

const resultOf = (type, value, output) => scoreOutput([{ id: "a", type, value }], output)[0].result;
const CITED = "[Source: Atlas, Inc. Blog, https://atlas.example/2020/1, 2026-03-02]";

test.each([
  ["contains", "OK", "all OK", "all ok"],
  ["icontains", "OK", "all ok", "all fine"],
  ["regex", "^STATUS: (OK|FAIL)", "STATUS: OK", "Hello\nSTATUS: OK"],
  ["regex", "^(?!.*sorry)", "fine", "so sorry"],
])("%s %s and its not- form are opposites", (type, value, passing, failing) => {
  expect([passing, failing].map((output) => resultOf(type, value, output))).toEqual(["pass", "fail"]);
  expect([passing, failing].map((output) => resultOf(`not-${type}`, value, output))).toEqual(["fail", "pass"]);
});

test.each([
  ["It has 180K+ GitHub stars.", "fail", "fail"],
  ["It raised $1.5 million, up 40%.", "fail", "fail"],
  ["It has 2000 users.", "fail", "fail"],
  ["It costs $2000.", "fail", "fail"],
  ["It is a 40-person team.", "fail", "fail"],
  ["The population is 12million.", "fail", "fail"],
  [`It has 180K stars ${CITED}.`, "pass", "pass"],
  [`It has 180K stars. ${CITED}`, "pass", "pass"],
  [`It has 180K stars.\n\n${CITED}`, "pass", "pass"],
  [`It has 180K stars\nin all ${CITED}.`, "pass", "pass"],
  [`It has 180K stars ${CITED}. It has 9 forks.`, "fail", "fail"],
  [`It has 180K stars. ${CITED} It has 9 forks.`, "fail", "fail"],
  [`It has 9 forks. It has 180K stars ${CITED}.`, "fail", "fail"],
  [`- 180K stars ${CITED}\n- 9 forks`, "fail", "fail"],
  [`| Stars | Source |\n|-|-|\n| 180K | ${CITED} |`, "pass", "pass"],
  ["It has 180K stars [Source: name, URL, YYYY-MM-DD].", "fail", "fail"],
  ["It has 180K stars ([Atlas](https://atlas.example/2026-03-02)).", "pass", "fail"],
  ["According to Atlas it had 180K stars in March 2026.", "pass", "pass"],
  ["As of 2026-03-02 it has 180K stars.", "fail", "pass"],
  [
    "# Top 10\n\n1. Released v2.1.0 of GPT-4 on 3 March at 09:30, see step 2 and #41.\n2. Founded in 2019.",
    "pass",
    "pass",
  ],
  ["Open source: 45,000 stars and growing.", "fail", "fail"],
  [`Stars: 2048\nForks: 300 ${CITED}`, "fail", "fail"],
  ["It has 4,500 stars. Source: Atlas, 2026-03-01.", "pass", "pass"],
  ["It has 4,500 stars. Source: Atlas, 2026-03-01. It has 300 forks.", "fail", "fail"],
  ["Replies are sub-100ms.", "fail", "fail"],
  ["Setup takes 30min.", "fail", "fail"],
  ["Shipped 12 features.", "fail", "fail"],
  ["Top 3 findings: Python 3.12 is on Windows 11 under Apache 2.0, at 9 am, between 2024 and 2025.", "pass", "pass"],
  ["| Stars | Source |\n|-|-|\n| 180K | Atlas |", "pass", "fail"],
  ["| Stars | Source |\n|-|-|\n| 180K | |", "fail", "fail"],
  ["| Stars | Source |\n|-|-|\n| 180K \\| more | |", "fail", "fail"],
  [`• It has 180K stars\n• It has 9 forks ${CITED}`, "fail", "fail"],
  ["| Stars |\n|-|\n| 180K |\n| 9 |\n\nSource: Atlas, 2026-03-01", "pass", "pass"],
  ["It has 180K stars.[^1] It has 9 forks [2].\n\n[^1]: Atlas, 2026-03-01\n[2] Blog, March 2026", "pass", "pass"],
  ["It has 180K stars [1].", "fail", "fail"],
  ["Run `sleep 30`.\n\n```\nexit 1\n```", "pass", "pass"],
])("figures in %j: sourced %s, dated %s", (output, sourced, dated) => {
  expect(["figures-sourced", "figures-dated"].map((type) => resultOf(type, null, output))).toEqual([sourced, dated]);
});

test.each([
  ["regex", "^(b+)+$", (text) => text],
  ["is-json", { type: "string", pattern: "^(b+)+$" }, JSON.stringify],
  [
    "contains-json",
    { patternProperties: { "^(b+)+$": { type: "null" } }, properties: { [`${"b".repeat(60)}!`]: {} } },
    (key) => JSON.stringify({ [key]: null }),
  ],
])("an endless pattern in %s costs seconds over 150 outputs, and still decides a harmless one", (type, value, wrap) => {
  const start = performance.now();
  const results = Array.from({ length: 150 }, (_, i) => resultOf(type, value, wrap(`${"b".repeat(60)}!${i}`)));
  expect(new Set(results)).toEqual(new Set(["error"]));
  expect(performance.now() - start).toBeLessThan(20_000);
  // The short limit is wall time, so a busy machine can miss it once.
  expect([1, 2, 3].map(() => resultOf(type, value, wrap("bbb")))).toContain("pass");
});

test("an output of nothing but braces can't hang the search for JSON", () => {
  expect(resultOf("contains-json", null, "{".repeat(200_000))).toBe("error");
});

test.each([
  ["javascript", "true", 'has type "javascript", which runs code'],
  ["not-python", "True", 'has type "not-python", which runs code'],
  ["webhook", "https://hook.example", 'has type "webhook", which calls out'],
  ["similar", "hello", "a promptfoo type that Darwin lacks"],
  ["is-xml", null, "a promptfoo type that Darwin lacks"],
  ["contains", "file://check.js", 'has a "file://" value'],
  ["contains-any", ["a", "file://list.txt"], 'has a "file://" value'],
  ["equals", "package:checks:same", 'has a "package:" value'],
  ["contains-all", [], "a list of texts"],
  ["contains-all", '"open, b', "a list of texts"],
  ["word-count", { min: 9, max: 2 }, "a number of words"],
  ["word-count", { minimum: 9 }, "a number of words"],
  ["is-json", { type: "objet" }, "a JSON schema that can't be read"],
  ["is-json", { $ref: "https://schemas.example/a.json" }, "can't resolve reference"],
  ["is-json", { $async: true }, '"$async" is not supported'],
  ["startswith", "a", 'Did you mean "starts-with"?'],
])("%s with %j is refused", (type, value, message) => {
  expect(assertionFault({ id: "a", check: null, type, value }).message).toContain(message);
});

test.each([
  ["word-count", { max: 80 }, "The reply must have at most 80 words."],
  ["word-count", { min: 1 }, "The reply must have at least 1 word."],
  ["not-icontains-any", "sorry, alas", 'The reply must not contain any of "sorry", "alas".'],
  ["levenshtein", "yes", 'The reply must be within 5 edits of "yes".'],
])("the rule for %s %j", (type, value, rule) => {
  expect(ruleFor({ id: "a", type, value, fix: null })).toBe(rule);
});

test("outputs that share a time limit get the verdicts that each gets alone, and the limit still holds afterwards", () => {
  const assertions = [
    { id: "endless", type: "regex", value: "^(z+)+$" },
    { id: "plain", type: "contains", value: "!" },
  ];
  const choking = `${"z".repeat(60)}!`;
  const verdicts = (output) => scoreOutput(assertions, output).map(({ result }) => result);
  expect(mapWithinLimits(["zz", "y!", choking, "z", "y"], verdicts).join(" ")).toBe(
    "pass,fail fail,pass error,pass pass,fail fail,fail",
  );
  expect(verdicts(choking)).toEqual(["error", "pass"]);
});

test.each(["Does it promise a refund?", "Repeats the card number"])(
  "the check %j of a not- type is told as a mistake",
  (check) => {
    const lesson = lessonFor({ id: "a", type: "not-regex", value: "x", check, fix: null });
    expect(lesson).toBe(`Don't make the mistake that this check looks for: ${check}`);
  },
);

test("a schema that is written as YAML may not be nested without limit", () => {
  const fault = assertionFault({ id: "a", check: null, type: "is-json", value: `enum: ${"[".repeat(5000)}` });
  expect(fault.message).toContain("nested more than 200 deep");
});
