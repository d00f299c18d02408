// Rows of invented transcripts, in the shapes that the clients write.
export const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

export const atSecond = (second) => new Date(Date.UTC(2026, 2, 2, 9, 0, second)).toISOString();

/** Gives each row an id, a folder and a second of its own, unless it has them. */
export function claudeChat(rows, fields = {}) {
  const shared = { parentUuid: null, sessionId: "s1", cwd: "/shop", gitBranch: "main", ...fields };
  return jsonLines(rows.map((row, n) => ({ uuid: `u${n}`, timestamp: atSecond(n), ...shared, ...row })));
}

export const claude = {
  user: (content, fields = {}) => ({ type: "user", message: { role: "user", content }, ...fields }),
  says: (text, fields = {}) => ({
    type: "assistant",
    message: { role: "assistant", content: [{ type: "text", text }] },
    ...fields,
  }),
  calls: (id, name, input, fields = {}) => ({
    type: "assistant",
    message: { role: "assistant", content: [{ type: "tool_use", id, name, input }] },
    ...fields,
  }),
  result: (id, content, isError = false, fields = {}) =>
    claude.user([{ type: "tool_result", tool_use_id: id, content, is_error: isError }], fields),
  queue: (operation, content = undefined) => ({ type: "queue-operation", operation, content, uuid: undefined }),
};

export function codexChat(rows, header = {}) {
  const first = { type: "session_meta", payload: { id: "t1", cwd: "/shop", git: { branch: "main" }, ...header } };
  return jsonLines([first, ...rows].map((row, n) => ({ timestamp: atSecond(n), ...row })));
}

export const codex = {
  event: (type, fields = {}) => ({ type: "event_msg", payload: { type, ...fields } }),
  item: (type, fields) => ({ type: "response_item", payload: { type, ...fields } }),
  message: (role, text) => codex.item("message", { role, content: [{ type: "input_text", text }] }),
  calls: (id, name, input) => codex.item("function_call", { call_id: id, name, arguments: JSON.stringify(input) }),
  output: (id, output) => codex.item("function_call_output", { call_id: id, output }),
};

/** Opens as the client does, and gives each message an id and a second of its own, unless it has them. */
export function geminiChat(rows, folder = "/shop", header = {}) {
  const opening = gemini.user([`<session_context>\n- **Workspace Directories:**\n  - ${folder}\n</session_context>`]);
  return jsonLines([
    { sessionId: "s1", projectHash: "ab", kind: "main", ...header },
    ...[opening, ...rows].map((row, n) => (row.type ? { id: `m${n}`, timestamp: atSecond(n), ...row } : row)),
  ]);
}

export const gemini = {
  SUMMARY_TAKEN: "Got it. Thanks for the additional context!",
  user: (texts, fields = {}) => ({ type: "user", content: texts.map((text) => ({ text })), ...fields }),
  says: (content, fields = {}) => ({ type: "gemini", content, ...fields }),
  calls: (id, name, args, status, response = undefined) =>
    gemini.says("", {
      toolCalls: [{ id, name, args, status, result: response && [{ functionResponse: { response } }] }],
    }),
  /** A message that the client made up. */
  put: (type, part) => ({ type, content: [part] }),
};
