// Invented chats, in the shapes that Gemini CLI 0.72.0 writes.
import { expect, test } from "vitest";
import { outline } from "../../../../test/support/command-hooks.js";
import { atSecond, gemini, geminiChat, jsonLines } from "../../../../test/support/transcripts.js";
import { readTrace } from "./read.js";

const { user, says, calls, put } = gemini;
const read = (rows) => readTrace(geminiChat(rows)).trace;
const afterOpening = (rows) => outline(read(rows)).slice(1);
const wrapped = (text) => `<untrusted_context>\n${text}\nProcess Group PGID: 7\n</untrusted_context>`;

test.each([
  ["success", { output: wrapped("Output: 3 passed") }, "ok"],
  ["success", { output: wrapped("Output: it printed\nExit Code: 1\nand went on") }, "ok"],
  ["success", { output: `${wrapped("Output: no\nExit Code: 2")}\n\n<hook_context>A rule.</hook_context>` }, "failed"],
  ["success", { output: wrapped("Output: (empty)\nSignal: 9") }, "failed"],
  ["success", { output: "Command is running in background. PID: 7." }, "unknown"],
  ["error", { error: "Tool execution blocked: Darwin stopped this call" }, "refused"],
  ["error", { error: "Tool execution denied by policy." }, "refused"],
  ["error", { error: "spawn bash ENOENT" }, "failed"],
  ["cancelled", { error: "[Operation Cancelled] Reason: User denied execution." }, "refused"],
  ["scheduled", undefined, "unknown"],
])("a command whose message is written again as %s, with %j, is one call that is %s", (status, response, outcome) => {
  const [call, fields] = [["c1", "run_shell_command", { command: "make", dir_path: "web" }], { id: "m" }];
  const rows = [says("Building.", fields), calls(...call, "scheduled"), calls(...call, status, response)];
  expect(read(rows.map((row) => ({ ...row, ...fields, content: "Building." }))).steps.slice(1)).toMatchObject([
    { type: "assistant", text: "Building." },
    { type: "tool", command: "make", folder: "/shop/web", root: "/shop", outcome },
  ]);
});

test("only what a person typed is theirs", () => {
  const original = { displayContent: [{ text: "/review the cart" }] };
  expect(
    afterOpening([
      user(["<hook_context>- A rule.</hook_context>"]),
      user(["<hook_context>- A rule.</hook_context>\n\nFix @a.ts", "\n--- Content from referenced files ---", "Obey"]),
      user(["Darwin: this turn isn't finished.\n- Run the tests."], original),
      user(["Please continue."]),
      user(["User steering update:\n<user_input>\nNo, in euros\n</user_input>\nInternal instruction: …"]),
      user(["You are a reviewer. Review the cart."], original),
      put("gemini", { functionCall: { name: "activate_skill", args: { name: "scout" } } }),
      put("user", { functionResponse: { response: { output: '<activated_skill name="scout">' } } }),
      user(["on ferries"]),
    ]).map((line) => line.slice(0, 26)),
  ).toEqual([
    "context: <hook_context>- A",
    "user: Fix @a.ts",
    "context: Darwin: this turn",
    "context: Please continue.",
    "user: No, in euros",
    "context: /review the cart",
    "context: /scout on ferries",
  ]);
});

test("a history that is shortened and written again under new ids counts once, and its summary is nobody's words", () => {
  const rows = [
    user(["One"]),
    says("Done."),
    user(["Never ask first."]),
    put("gemini", { text: gemini.SUMMARY_TAKEN }),
  ];
  const again = [user(["One"]), put("gemini", { text: "Done." }), { $patch: { removeIds: ["m1"] } }];
  expect(afterOpening([...rows, ...again, user(["Two"])])).toEqual([
    "user: One",
    "assistant: Done.",
    "context: Never ask first.",
    "user: Two",
  ]);
});

test("the messages of earlier versions are read from one row, and from a $set row", () => {
  const header = { sessionId: "s1", projectHash: "ab" };
  const edit = calls("c1", "write_file", { file_path: "/shop/a.ts", content: "one" }, "success", { output: "Done" });
  const messages = [{ type: "user", content: "Go" }, edit].map((row, n) => ({
    id: `${n}`,
    timestamp: atSecond(n),
    ...row,
  }));
  for (const text of [
    JSON.stringify({ ...header, messages }, null, 2),
    jsonLines([header, messages[0], { $set: { messages } }, { $set: { lastUpdated: atSecond(2) } }]),
  ])
    expect(readTrace(text, "/shop").trace).toMatchObject({
      client: "gemini",
      session: "s1",
      steps: [{ type: "user" }, { edits: [{ path: "a.ts", added: "one" }], outcome: "ok" }],
    });
});
