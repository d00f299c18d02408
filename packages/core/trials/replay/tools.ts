import type { Tool, ToolUse } from "#core/base";
import type { Edit, ToolCall } from "#core/traces";

// Transcripts hold no tool definitions. These are small ones, under the names and fields that each client uses.

/** A client's tools for the shell and for files, and how a stored step is put as a call of one. */
export interface Toolset {
  tools: Tool[];
  run(command: string): ToolUse;
  edit(edit: Edit, isWhole: boolean): ToolUse;
}

/** A trace keeps only what an edit added. */
const NOT_KEPT = "…";
const SHELL = "Runs a shell command in the project.";

export function toolOf(name: string, description: string, fields: readonly string[], required = fields): Tool {
  const properties = Object.fromEntries(fields.map((field) => [field, { type: "string" }]));
  return { name, description, parameters: { type: "object", properties, required } };
}

function withFileTools(shell: string, edit: string, write: string, read: string): Toolset {
  return {
    tools: [
      toolOf(shell, SHELL, ["command"]),
      toolOf(edit, "Replaces a text in a file.", ["file_path", "old_string", "new_string"]),
      toolOf(write, "Creates a file, or replaces all of it.", ["file_path", "content"]),
      toolOf(read, "Shows a file.", ["file_path"]),
    ],
    run: (command) => ({ name: shell, input: { command } }),
    edit: ({ path, added }, isWhole) =>
      isWhole
        ? { name: write, input: { file_path: path, content: added } }
        : { name: edit, input: { file_path: path, old_string: NOT_KEPT, new_string: added } },
  };
}

const CLAUDE_CODE = withFileTools("Bash", "Edit", "Write", "Read");

const CODEX: Toolset = {
  tools: [
    toolOf("exec_command", SHELL, ["cmd"]),
    toolOf(
      "apply_patch",
      'Edits files. Between the lines "*** Begin Patch" and "*** End Patch", name each as "*** Update File: PATH" or "*** Add File: PATH", and start its lines with "+", "-" or a space.',
      ["input"],
    ),
  ],
  run: (cmd) => ({ name: "exec_command", input: { cmd } }),
  edit: ({ path, added }) => ({
    name: "apply_patch",
    input: { input: `*** Begin Patch\n*** Update File: ${path}\n${added.replace(/^/gm, "+")}\n*** End Patch` },
  }),
};

const TOOLSETS = new Map([
  ["codex", CODEX],
  ["gemini", withFileTools("run_shell_command", "replace", "write_file", "read_file")],
]);

/** Any other client's chat gets Claude Code's tools. */
export function toolsetOf(client: string | null): Toolset {
  return TOOLSETS.get(client ?? "") ?? CLAUDE_CODE;
}

/** A call that is neither a command nor an edit. A trace keeps the start of its input, one field a line. */
export function otherUse({ name, text }: ToolCall): ToolUse {
  const input = text.slice(name.length).replace(/^:\s*/, "");
  const fields = [...input.matchAll(/^([a-z][\w-]{0,40}): (.*)$/gim)].map(([, field, value]) => [field, value]);
  return { name, input: fields.length > 0 || input === "" ? Object.fromEntries(fields) : { input } };
}
