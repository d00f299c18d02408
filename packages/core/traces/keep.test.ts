import { expect, test } from "vitest";
import { LARGEST_TRACE, toKeep } from "./keep.js";

const TOKEN = `ghp_${"aB3dE6gH9".repeat(4)}`;
const said = (type, text) => ({ type, text, at: null });
const call = (fields) => ({ ...said("tool", "Bash"), name: "Bash", outcome: "ok", result: "", ...fields });
const traceWith = (steps) => ({ client: null, session: null, steps });
const kept = (...steps) => toKeep(traceWith(steps)).steps;
const WORDS = "word ".repeat(10_000);
const words = (length) => WORDS.slice(0, length);

test("every text is redacted, and the trace that was given stays as it was", () => {
  const text = `${TOKEN} kit@ferries.dev <private>Halden</private>`;
  const steps = [
    said("user", text),
    said("assistant", text),
    { ...said("context", text), skill: text, typed: text },
    call({
      text,
      name: text,
      result: text,
      command: text,
      skill: text,
      branch: text,
      edits: [{ path: text, added: text }],
    }),
  ];
  const before = structuredClone(steps);
  expect(JSON.stringify(kept(...steps))).not.toMatch(/aB3|kit@|Halden/);
  expect(steps).toEqual(before);
});

test.each([
  ["a token", TOKEN, /aB3|6gH9/],
  ["a long token", `eyJhbGciOiJIUzI1.${"eyJzdWIi".repeat(60)}.c2lnbmF0dXJl`, /eyJ/],
  ["a card number", "4111 1111 1111 1111", /11/],
  ["private text", `<private>${"Halden ".repeat(40)}</private>`, /Hal|den|<private>/],
])("no cut shows a part of %s, and a second keeping changes nothing", (_, secret, part) => {
  for (let before = 0; before < 400; before += 7) {
    const trace = toKeep(
      traceWith([
        call({ result: `${words(before)} ${secret} ${words(900)}` }),
        call({ result: `<private>${words(200)}</private>${words(before)} ${secret} ${words(900)}` }),
        said("user", `${words(4700 + before)} ${secret} ${words(9000)} ${secret} ${words(4700 + before)}`),
      ]),
    );
    expect(JSON.stringify(trace)).not.toMatch(part);
    expect(toKeep(trace)).toEqual(trace);
  }
});

test("a person's words keep both ends, and a turn's last reply has the most room", () => {
  const long = `Start ${words(50_000)} end.`;
  const [asked, first, last, , later] = kept(
    said("user", long),
    said("assistant", long),
    said("assistant", long),
    said("user", "Thanks"),
    said("assistant", long + long + long),
  );
  expect(asked.text).toMatch(/^Start .*\n\[…\]\n.* end\.$/);
  expect([asked, first, last, later].map(({ text }) => Math.round(text.length / 1000))).toEqual([10, 10, 50, 100]);
});

const turn = (n) => [
  said("user", `Task ${n}`),
  call({ command: `make ${n}`, result: words(300) }),
  call({ edits: [{ path: "a", added: words(5000) }] }),
  said("assistant", words(5000)),
];
const chatOf = (turns) => traceWith(Array.from({ length: turns }, (_, n) => turn(n)).flat());

test.each([
  [400, { user: 400, commands: 400, steps: 1600 }],
  [5000, { user: 5000, commands: 5000 }],
  [12_000, { user: 12_000 }],
])("a chat of %d turns sheds its oldest bulk first, and fits", (turns, expected) => {
  const trace = toKeep(chatOf(turns));
  const { steps } = trace;
  expect({
    user: steps.filter(({ type }) => type === "user").length,
    commands: steps.filter(({ command }) => command).length,
    steps: steps.length,
  }).toMatchObject(expected);
  expect(steps.slice(-4)).toMatchObject([{}, { command: `make ${turns - 1}` }, ...turn(0).slice(2)]);
  expect(JSON.stringify(trace).length).toBeLessThan(LARGEST_TRACE);
  expect(toKeep(trace)).toEqual(trace);
});
