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
