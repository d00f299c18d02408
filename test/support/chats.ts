import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** A transcript as Claude Code writes one, a second to each step. A step is `{ user }`, `{ say }`, `{ run }`, `{ edit }` or `{ skill }`. */
export function claudeChat(session, startedAt, steps, cwd = "/home/ana/shop") {
  const rows = steps.flatMap(({ user, say, run, edit, added = "x", skill, isRefused, result = "" }, index) => {
    const timestamp = new Date(Date.parse(startedAt) + index * 1000).toISOString();
    const row = (type, content) => ({
      type,
      sessionId: session,
      uuid: `${timestamp}-${type}`,
      cwd,
      gitBranch: "main",
      timestamp,
      message: { role: type, content },
    });
    if (user !== undefined) return [row("user", user)];
    if (say !== undefined) return [row("assistant", [{ type: "text", text: say }])];
    const call = skill
      ? { name: "Skill", input: { skill } }
      : edit
        ? { name: "Edit", input: { file_path: `${cwd}/${edit}`, old_string: "", new_string: added } }
        : { name: "Bash", input: { command: run } };
    return [
      row("assistant", [{ type: "tool_use", id: `call-${timestamp}`, ...call }]),
      {
        ...row("user", [
          { type: "tool_result", tool_use_id: `call-${timestamp}`, content: result, is_error: isRefused },
        ]),
        toolDenialKind: isRefused && "permission-rule",
      },
    ];
  });
  return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}

/** Puts a chat where Claude Code keeps this workspace's, in a scratch home. */
export function haveChat(ws, session, startedAt, steps) {
  ws.env.HOME = ws.env.XDG_CONFIG_HOME;
  const path = join(ws.env.HOME, ".claude", "projects", ws.root.replace(/[^a-z\d]/gi, "-"), `${session}.jsonl`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, claudeChat(session, startedAt, steps, ws.root));
  return path;
}

export const AMENDS = [{ user: "Fix the typo." }, { run: "git commit --amend --no-edit" }, { say: "Done." }];
export const CORRECTED = [...AMENDS, { user: "please don't amend commits here" }, { say: "Understood." }];
export const CLEAN = [{ user: "Add a test." }, { run: "git commit -m 'Stop using --amend'" }, { say: "Added." }];
