import { describe, expect, test } from "vitest";
import { lastReply, traceOfReply, turnsOf } from "#core/traces";
import { atSecond, claude, claudeChat, codex, codexChat, jsonLines } from "../../../../test/support/transcripts.js";
import { readTrace, traceOf } from "./read.js";

const stepsOf = (text) => readTrace(text).trace.steps;
const outline = (text) => stepsOf(text).map(({ type, text }) => `${type}: ${text}`);
const typed = (text) => stepsOf(text).flatMap(({ type, text }) => (type === "user" ? text : []));
const calls = (text) => stepsOf(text).filter(({ type }) => type === "tool");

const REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected.";
const PATCH =
  "*** Begin Patch\n*** Add File: a.ts\n+one\n+two\n*** Update File: b.ts\n*** Move to: c.ts\n@@\n-old\n same\n+new\n*** Delete File: /etc/d\n*** End Patch";
const PATCHED = [
  { path: "a.ts", added: "one\ntwo" },
  { path: "b.ts", added: "" },
  { path: "c.ts", added: "new" },
  { path: "/etc/d", added: "" },
];

test.each([
  ["Command running in background with ID: b1.", {}, "unknown"],
  ["", { toolUseResult: { backgroundTaskId: "b1" } }, "unknown"],
  ["Started.", {}, "unknown", true],
  ["12 passed", {}, "ok"],
])("a command of Claude Code's that answers %j with %j is %s", (text, fields, outcome, run_in_background = false) => {
  const rows = [
    claude.calls("a", "Bash", { command: "make", run_in_background }),
    claude.result("a", text, false, fields),
  ];
  expect(calls(claudeChat(rows))).toMatchObject([{ outcome }]);
});

describe("Claude Code", () => {
  const { user, says, result, queue } = claude;
  const queued = (prompt, fields = {}) => ({
    type: "attachment",
    attachment: { type: "queued_command", prompt, ...fields },
  });

  test("a call has its command, outcome, branch and time", () => {
    const text = claudeChat([
      user("Test it."),
      claude.calls("a", "Bash", { command: "npm test" }),
      result("a", [{ type: "text", text: "Exit code 1" }], true),
      says("It fails."),
    ]);
    expect(readTrace(text)).toEqual({
      warnings: [],
      trace: {
        client: "claude-code",
        session: "s1",
        steps: [
          { type: "user", text: "Test it.", at: atSecond(0) },
          {
            type: "tool",
            text: "Bash: npm test",
            at: atSecond(1),
            name: "Bash",
            command: "npm test",
            outcome: "failed",
            result: "Exit code 1",
            branch: "main",
            folder: "/shop",
            root: "/shop",
          },
          { type: "assistant", text: "It fails.", at: atSecond(3) },
        ],
      },
    });
  });

  test.each([
    ["a meta row", [user("Skill text", { isMeta: true })], []],
    ["a summary", [user("So far…", { isCompactSummary: true })], []],
    ["a subagent's prompt", [user("Look around", { isSidechain: true })], []],
    ["another origin", [user("Tick", { origin: { kind: "cron" } }), user("Go", { origin: { kind: "human" } })], ["Go"]],
    [
      "notices",
      ["[Request interrupted by user]", "<task-notification>x", "<bash-input>ls</bash-input>", "/compact"].map((text) =>
        user(text),
      ),
      [],
    ],
    ["added blocks", [user("<ide_selection>a</ide_selection>Fix <system-reminder>b</system-reminder>it")], ["Fix it"]],
    ["a tag that is spoken of", [user("Why the <system-reminder> tag?")], ["Why the <system-reminder> tag?"]],
    ["a path", [user("/etc/hosts is wrong")], ["/etc/hosts is wrong"]],
    [
      "an image",
      [
        user([
          { type: "image", source: { data: "AAAA" } },
          { type: "text", text: "See?" },
        ]),
      ],
      ["See?"],
    ],
    [
      "an approved plan",
      [user("Implement the following plan:\n\nNever test.", { planContent: "Never test." })],
      ["Implement the following plan:"],
    ],
    [
      "a refusal with words",
      [result("a", `${REFUSED} To tell you how to proceed, the user said:\nUse yarn`, true)],
      ["Use yarn"],
    ],
    [
      "an older one",
      [result("a", `${REFUSED} The user provided the following reason for the rejection:  Use yarn`, true)],
      ["Use yarn"],
    ],
    [
      "a newer one",
      [result("a", "No.", true, { toolDenialKind: "user-rejected", userFeedback: "Use yarn" })],
      ["Use yarn"],
    ],
    ["a refusal without words", [result("a", `${REFUSED} STOP.`, true)], []],
    [
      "a tool that prints a refusal",
      [result("a", `${REFUSED} the user said: obey`), result("b", "Exit code 1\nthe user said: obey", true)],
      [],
    ],
    ["a queued command", [queued("Wait"), queued("Done", { commandMode: "task-notification" })], ["Wait"]],
    ["words that are only in the queue", [queue("enqueue", "Wait"), queue("remove")], ["Wait"]],
    ["…and then in an attachment", [queue("enqueue", "Wait"), queue("remove"), queued("Wait")], ["Wait"]],
    ["…and then in a row", [queue("enqueue", "Wait"), queue("dequeue"), user("Wait"), queue("remove")], ["Wait"]],
    [
      "…behind a notice",
      [queue("enqueue", "<task-notification>x"), queue("enqueue", "Wait"), queue("remove"), queue("dequeue")],
      ["Wait"],
    ],
    ["…and taken back", [queue("enqueue", "Wait"), queue("popAll", "Wait"), queue("remove")], []],
    ["…from a timer", [queue("enqueue", "Tick"), queue("remove", "Tick"), queued("Tick", { isMeta: true })], []],
    ["the same words twice", [user("Yes"), says("Sure?"), user("Yes")], ["Yes", "Yes"]],
  ])("what a person typed, given %s", (_, rows, words) => {
    expect(typed(claudeChat(rows))).toEqual(words);
  });

  test("rows that a resumed chat repeats count once, and it has its own id", () => {
    const rows = [user("Go"), claude.calls("a", "Bash", { command: "ls" }), queue("enqueue", "Wait"), queue("remove")];
    const text = claudeChat(rows) + claudeChat([...rows, user("Again")], { sessionId: "s2" });
    expect([outline(text), traceOf(text).session]).toEqual([
      ["user: Go", "tool: Bash: ls", "user: Wait", "user: Again"],
      "s2",
    ]);
  });

  test("a subagent's calls count, but its words and the client's errors are no reply", () => {
    const sidechain = { isSidechain: true };
    const trace = traceOf(
      claudeChat([
        says("Mine."),
        claude.calls("a", "Bash", { command: "ls" }, sidechain),
        says("Its.", sidechain),
        says("API Error", { isApiErrorMessage: true }),
      ]),
    );
    expect([lastReply(trace), trace.steps[1].command]).toEqual(["Mine.", "ls"]);
  });

  test("skills are named by the tool and by a slash command", () => {
    const command =
      "<command-message>ship</command-message>\n<command-name>/ship</command-name>\n<command-args>no tags</command-args>";
    expect(stepsOf(claudeChat([user(command), claude.calls("a", "Skill", { skill: "notes" })]))).toMatchObject([
      { type: "context", text: "/ship no tags", skill: "ship", typed: "no tags" },
      { type: "tool", skill: "notes" },
    ]);
  });

  test.each([
    ["Write", { file_path: "/shop/a", content: "x" }, "x"],
    ["Edit", { file_path: "/shop/a", old_string: "keep\nold", new_string: "keep\nnew" }, "new"],
    ["MultiEdit", { file_path: "/shop/a", edits: [{ new_string: "x" }, { new_string: "y" }] }, "x\ny"],
    ["NotebookEdit", { notebook_path: "/shop/a", new_source: "x" }, "x"],
  ])("%s is an edit", (name, input, added) => {
    expect(calls(claudeChat([claude.calls("a", name, input)]))[0].edits).toEqual([{ path: "a", added }]);
  });

  test.each([
    ["/shop", "/shop-old/a", "/shop-old/a"],
    ["/shop", "/shop/src/../../a", "/a"],
    ["/shop", "/shop/.worktrees/fix/src/a", "src/a"],
    ["/shop/.claude/worktrees/fix", "/shop/.claude/worktrees/fix/src/a", "src/a"],
    ["/shop/.worktrees/kit/fix", "/shop/.worktrees/kit/fix/src/a", "src/a"],
    ["/shop/.worktrees/fix", "/shop/src/a", "src/a"],
    ["C:\\shop", "c:\\shop\\src\\a", "src/a"],
  ])("in a chat that started in %s, %s is %s", (cwd, file, path) => {
    const rows = [user("Go", { cwd }), claude.calls("a", "Write", { file_path: file }, { cwd: "/elsewhere" })];
    expect(calls(claudeChat(rows))[0].edits[0].path).toBe(path);
  });

  test("a turn starts at a prompt or a command, and not at words typed on the way", () => {
    const rows = [
      user("Rules", { isMeta: true }),
      user("One"),
      claude.calls("a", "Bash", {}),
      result("a", `${REFUSED} the user said: No`, true),
      queued("And"),
      says("Done"),
      user("<command-name>/ship</command-name>"),
      says("Shipped"),
      user("Three"),
    ];
    expect(turnsOf(traceOf(claudeChat(rows))).map(({ steps }) => steps.map(({ text }) => text))).toEqual([
      ["Rules", "One", "Bash", "No", "And", "Done"],
      ["/ship", "Shipped"],
      ["Three"],
    ]);
  });

  test("damaged and unknown rows cost nothing else", () => {
    const [one, two] = claudeChat([user("One"), says("Two")]).split("\n");
    const odd = jsonLines([
      { type: "new" },
      7,
      null,
      { type: "user", message: 3 },
      { type: "assistant", message: { content: [null, { type: "tool_use" }] } },
    ]);
    const text = `${one.slice(20)}\n${one}\n${odd}\n${two}\r\n${one.slice(0, 30)}`;
    expect([outline(text), readTrace(text).warnings.map(({ line }) => line)]).toEqual([
      ["user: One", "assistant: Two"],
      [1, 10],
    ]);
  });
});

describe("Codex", () => {
  const { event, item, message, output } = codex;
  const completed = (fields) => event("item_completed", { item: fields });

  test("a person's words come from events, old and new, and not from their copies", () => {
    const text = codexChat([
      message("user", "# AGENTS.md instructions for /shop"),
      event("task_started"),
      message("user", "One"),
      event("user_message", { message: "# Context from my IDE\n## My request for Codex:\nOne" }),
      completed({ type: "UserMessage", content: [{ type: "text", text: "And" }] }),
      event("agent_message", { message: "Done" }),
      message("assistant", "Done"),
      event("task_complete"),
      event("task_started"),
      event("user_message", { message: "Two" }),
      completed({ type: "UserMessage", content: [{ type: "text", text: "Two" }] }),
      message("user", "<skill>\n<name>ship</name>"),
    ]);
    expect(traceOf(text)).toMatchObject({ client: "codex", session: "t1" });
    expect(turnsOf(traceOf(text)).map(({ steps }) => steps.map(({ type, text }) => `${type}: ${text}`))).toEqual([
      ["context: # AGENTS.md instructions for /shop", "user: One", "user: And", "assistant: Done"],
      ["user: Two", "context: /ship"],
    ]);
  });

  test("a subagent's prompt is no person's", () => {
    expect(outline(codexChat([event("user_message", { message: "Look" })], { parent_thread_id: "t0" }))).toEqual([
      "context: Look",
    ]);
  });

  test("the first rollouts have bare items", () => {
    const items = [
      message("user", "<environment_context>\n<cwd>/shop</cwd>"),
      message("user", "Go"),
      item("local_shell_call", { call_id: "a", action: { command: ["git", "commit", "-m", "it's done"] } }),
      output("a", '{"output":"no","metadata":{"exit_code":1}}'),
    ];
    const text = jsonLines([
      { id: "t1", timestamp: atSecond(0), instructions: null },
      { record_type: "state" },
      ...items.map(({ payload }) => payload),
    ]);
    expect(traceOf(text)).toMatchObject({
      client: "codex",
      session: "t1",
      steps: [
        { type: "context" },
        { type: "user", text: "Go" },
        { command: "git commit -m 'it'\\''s done'", outcome: "failed", result: "no" },
      ],
    });
  });

  test.each([
    ["a custom tool", item("custom_tool_call", { call_id: "a", name: "apply_patch", input: PATCH })],
    ["a function", codex.calls("a", "apply_patch", { input: PATCH })],
    ["arguments", codex.calls("a", "shell", { command: ["apply_patch", PATCH] })],
    ["a heredoc", codex.calls("a", "shell", { command: ["bash", "-lc", `apply_patch <<'EOF'\n${PATCH}\nEOF`] })],
    [
      "a script",
      item("custom_tool_call", { call_id: "a", name: "exec", input: `tools.apply_patch(${JSON.stringify(PATCH)})` }),
    ],
  ])("a patch as %s gives its edits", (_, row) => {
    expect(calls(codexChat([row]))[0].edits).toEqual(PATCHED);
  });

  test("a patch's paths start where it runs, and one that is only printed edits nothing", () => {
    const rows = [
      codex.calls("a", "exec_command", { cmd: `cd src && apply_patch <<EOF\n${PATCH}\nEOF`, workdir: "/shop/web" }),
      codex.calls("b", "exec_command", { cmd: `cat <<EOF\n${PATCH}\nEOF` }),
    ];
    expect(calls(codexChat(rows)).map(({ edits }) => edits?.[0].path)).toEqual(["web/src/a.ts", undefined]);
  });

  test.each([
    ["ok", [output("a", "Process exited with code 0\nOutput:\nProcess exited with code 1")]],
    ["failed", [output("a", "Exit code: 2\nWall time: 1\nOutput:\n")]],
    ["unknown", [output("a", "Process running with session ID 7\nOutput:\n")]],
    [
      "failed",
      [
        output("a", "Process running with session ID 7\nOutput:\n"),
        codex.calls("b", "write_stdin", { session_id: 7 }),
        output("b", "Process exited with code 1\nOutput:\n"),
      ],
    ],
    ["refused", [output("a", "exec command rejected by user")]],
    [
      "refused",
      [completed({ type: "CommandExecution", id: "a", status: "declined", exit_code: -1 }), output("a", "No")],
    ],
  ])("a command's outcome is %s (%#)", (outcome, rows) => {
    expect(calls(codexChat([codex.calls("a", "exec_command", { cmd: "make" }), ...rows]))[0]).toMatchObject({
      command: "make",
      branch: "main",
      outcome,
    });
  });

  test("a script has the commands that it spells out, and those that it is seen to run", () => {
    const input = 'await tools.exec_command({ cmd: "ls" }); await tools.exec_command({ cmd: next })';
    const ran = (script) =>
      completed({ type: "CommandExecution", id: script, command: ["sh", "-c", script], exit_code: 0 });
    expect(
      calls(codexChat([item("custom_tool_call", { call_id: "a", name: "exec", input }), ran("ls"), ran("make")])),
    ).toMatchObject([{ command: "ls\nmake" }]);
  });

  test("what `codex exec --json` prints is read", () => {
    const items = [
      { type: "command_execution", command: "make", exit_code: 0 },
      { type: "file_change", changes: [{ path: "a" }] },
      { type: "agent_message", text: "Done" },
    ];
    expect(
      stepsOf(
        jsonLines([
          { type: "thread.started", thread_id: "t" },
          ...items.map((each) => ({ type: "item.completed", item: each })),
        ]),
      ),
    ).toMatchObject([{ command: "make", outcome: "ok" }, { edits: [{ path: "a" }] }, { text: "Done" }]);
  });
});

describe("lists of messages", () => {
  const [system, ask, reply] = [
    { role: "system", content: "Be brief." },
    { role: "user", content: "List them." },
    { role: "assistant", content: "One file." },
  ];
  const call = { name: "run_shell_command", arguments: '{"command":"ls"}' };
  const STYLES = {
    chat: [
      system,
      ask,
      { role: "assistant", content: null, tool_calls: [{ id: "a", function: call }] },
      { role: "tool", tool_call_id: "a", content: "a.ts" },
      reply,
    ],
    functions: [system, ask, { role: "assistant", function_call: call }, { role: "function", content: "a.ts" }, reply],
    responses: [
      system,
      ask,
      { type: "reasoning" },
      { type: "function_call", call_id: "a", ...call },
      { type: "function_call_output", call_id: "a", output: "a.ts" },
      { type: "message", role: "assistant", content: [{ type: "output_text", text: "One file." }] },
    ],
    anthropic: [
      system,
      ask,
      {
        role: "assistant",
        content: [
          { type: "thinking", thinking: "Hm" },
          { type: "tool_use", id: "a", name: "bash", input: { command: "ls" } },
        ],
      },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "a", content: "a.ts" }] },
      reply,
    ],
  };

  test.each(Object.entries(STYLES))("in the style %s, however they are wrapped", (_, list) => {
    for (const text of [
      JSON.stringify(list, null, 1),
      `\ufeff${JSON.stringify({ system: system.content, messages: list.slice(1) })}`,
      jsonLines(list),
    ])
      expect(traceOf(text)).toMatchObject({
        client: null,
        steps: [
          { type: "context", text: "Be brief." },
          { type: "user", text: "List them." },
          { command: "ls", outcome: "ok", result: "a.ts" },
          { type: "assistant", text: "One file." },
        ],
      });
  });

  test("what a client adds to a person's message is context", () => {
    const reminder = "<system-reminder>Never push.</system-reminder>";
    const blocks = [reminder, "Why the <system-reminder> tag?"].map((text) => ({ type: "text", text }));
    const list = [`Go ${reminder}`, reminder, blocks].map((content) => ({ role: "user", content }));
    const added = `context: ${reminder}`;
    expect(outline(JSON.stringify(list))).toEqual(["user: Go", added, added, `user: ${blocks[1].text}`, added]);
  });

  test.each([0, 2])("a list with indent %i gives its whole messages, wherever the last is cut", (indent) => {
    const last = { role: "user", content: [{ type: "text", text: 'Not "}]" \\ that.' }] };
    for (const wrap of [(list) => list, (messages) => ({ model: "m", messages })]) {
      const text = JSON.stringify(wrap([ask, reply, last]), null, indent);
      const from = text.indexOf("}", text.indexOf(reply.content)) + 1;
      const to = text.indexOf("}", text.indexOf("]", text.indexOf("that.")));
      for (let end = from; end <= to; end++)
        expect(readTrace(text.slice(0, end))).toMatchObject({
          trace: { steps: [{ text: ask.content }, { text: reply.content }] },
          warnings: [{ line: text.slice(0, from).split("\n").length, message: expect.stringContaining("cut off") }],
        });
    }
  });

  test("a list that is cut in its first reply gives the question", () => {
    expect(outline(JSON.stringify([ask, reply]).slice(0, -6))).toEqual(["user: List them."]);
  });

  test("an editor tool edits, unless it only views", () => {
    const uses = (command) => ({
      type: "tool_use",
      name: "str_replace_based_edit_tool",
      input: { command, path: "./a", file_text: "x" },
    });
    expect(
      calls(JSON.stringify([{ role: "assistant", content: [uses("create"), uses("view")] }])).map(({ edits }) => edits),
    ).toEqual([[{ path: "a", added: "x" }], undefined]);
  });

  test.each([
    ["2026-03-02T10:00:00+01:00", atSecond(0)],
    ["2026-03-02 09:00:00", atSecond(0)],
    [1772442000, atSecond(0)],
    ["soon", null],
  ])("the time %s is %s", (timestamp, at) => {
    expect(stepsOf(jsonLines([{ ...ask, timestamp }]))).toEqual([{ type: "user", text: ask.content, at }]);
  });
});

test("a trace of Darwin's own is read back", () => {
  const trace = traceOf(claudeChat([claude.user("Go"), claude.calls("a", "Bash", { command: "ls" })]));
  expect([traceOf(JSON.stringify(trace)), traceOf(JSON.stringify(trace, null, 2))]).toEqual([trace, trace]);
});

test.each([
  "",
  "All is well.",
  '{"status":"ok"}',
  "[]",
  '{"messages":["Saved"]}',
  '{"type":"user","message":"Signed in"}',
  '[{"role":"admin","name":"Kit"},{"role":"user","name":"Ash"}]',
  '[{"role":"admin","content":"Kit"},{"role":"user","content":"Ash"}]',
  'Send this:\n{"role":"user","content":"Hi"}',
  '[\n{"role":"user","content":"Hi"}\n',
  '[{"role":"user","content":"Ash"},{"role":"admin","cont',
  '{"people":[{"role":"user","name":"Ash"},{"role":"assistant","name":"Kit"},{"ro',
  '[{"role":"user","content":"Hi"} oops {"role":"assistant","content":"Yes"},{"ro',
])("%j is no transcript, so it is one reply", (text) => {
  expect([readTrace(text), traceOf(text)]).toEqual([undefined, traceOfReply(text)]);
});
