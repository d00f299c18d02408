import { parseJson, shellQuote } from "#core/text";
import type { Edit } from "#core/traces";
import { fieldLines, isRow, type Row, rowOf, rowsOf, stringOf } from "./rows.js";

/** What a call does, as far as its tool's name and its input say. */
export interface Action {
  /** Its command, the paths that it edits, or else its input. */
  summary: string | undefined;
  command?: string | undefined;
  edits?: Edit[] | undefined;
  /** Where relative paths start, if not in the chat's folder. */
  folder?: string | undefined;
  skill?: string | undefined;
}

// The names that agents and their libraries give these tools, in lower case and without separators.
const SHELL_TOOL =
  /^(?:bash|sh|powershell|terminal|exec|(?:local|run|execute)?shell(?:command)?|containerexec|(?:exec|execute|run)(?:bash|command|cmd|terminalcmd|terminalcommand|interminal))$/;
const EDIT_TOOL =
  /^(?:write|edit|multiedit|notebookedit|replace|searchreplace|strreplace(?:editor|basededittool)?|texteditor|(?:write|writeto|create|edit|delete|replacein)file|file(?:write|edit))$/;
const SHELL = /(?:^|[/\\])(?:(?:ba|z|da|k)?sh|pwsh|powershell)(?:\.exe)?$/i;
const PATCH_COMMAND = /(?:^|[\n;&|])[ \t]*apply_?patch\s/;
const FIRST_CD = /^\s*cd\s+(["']?)([^\n"';&]+?)\1\s*&&/;
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/;

export function actionOf(name: string, given: unknown): Action {
  const input = typeof given === "string" ? (parseJson(given) ?? given) : given;
  const fields = rowOf(input);
  const tool = (name.split("__").at(-1) ?? name).toLowerCase().replace(/^functions\.|[^a-z]/g, "");
  const folder = [fields.workdir, fields.working_directory, fields.dir_path, fields.cwd].map(stringOf).find(Boolean);
  if (SHELL_TOOL.test(tool)) {
    const command = scriptOf(fields.command ?? fields.cmd ?? fields.script ?? input) ?? linesOf(fields.commands);
    if (command !== undefined) return shellAction(command, folder);
  }
  const edits = tool === "applypatch" ? patchToolEdits(input) : EDIT_TOOL.test(tool) ? fileEdits(fields) : [];
  if (edits.length > 0) return { summary: undefined, edits, folder };
  return {
    summary: isRow(input) || Array.isArray(input) ? fieldLines(input) : String(input ?? ""),
    skill: /^(?:activate)?skill$/.test(tool)
      ? stringOf(fields.skill ?? fields.command ?? fields.name)?.replace(/^\//, "")
      : undefined,
  };
}

function shellAction(command: string, folder: string | undefined): Action {
  if (!command.includes("*** Begin Patch") || !PATCH_COMMAND.test(command))
    return { summary: command, command, folder };
  const inner = FIRST_CD.exec(command)?.[2];
  const start = inner === undefined || folder === undefined || inner.startsWith("/") ? inner : `${folder}/${inner}`;
  return { summary: command, command, edits: patchEdits(command), folder: start ?? folder };
}

/** A script as it is, or a list of arguments as the script that would run them. */
export function scriptOf(command: unknown): string | undefined {
  if (!Array.isArray(command)) return stringOf(command);
  const words = command.filter((word) => typeof word === "string");
  const [program = "", ...rest] = words;
  const flag = rest.findIndex((word) => /^-(?:[a-z]{0,3}c|command)$/i.test(word));
  if (SHELL.test(program) && flag >= 0) return stringOf(rest[flag + 1]);
  const quoted = words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : shellQuote(word)));
  return stringOf(quoted.join(" "));
}

function linesOf(commands: unknown): string | undefined {
  return Array.isArray(commands) ? stringOf(commands.filter(stringOf).join("\n")) : undefined;
}

function fileEdits(input: Row): Edit[] {
  const path = stringOf(
    input.file_path ?? input.notebook_path ?? input.path ?? input.filePath ?? input.target_file ?? input.filename,
  );
  if (path === undefined || input.command === "view") return [];
  return [{ path, added: [input, ...rowsOf(input.edits)].flatMap((change) => addedBy(change) ?? []).join("\n") }];
}

/** An edit repeats the lines around it to say where it goes. Those are not added. */
function addedBy(change: Row): string | undefined {
  const after = stringOf(change.new_string ?? change.new_str ?? change.newString ?? change.newText);
  if (after === undefined)
    return stringOf(
      change.content ?? change.contents ?? change.file_text ?? change.new_source ?? change.insert_text ?? change.text,
    );
  const before = stringOf(change.old_string ?? change.old_str ?? change.oldString ?? change.oldText) ?? "";
  const known = new Set(before.split("\n"));
  return after
    .split("\n")
    .filter((line) => !known.has(line))
    .join("\n");
}

function patchToolEdits(input: unknown): Edit[] {
  const fields = rowOf(input);
  const path = stringOf(fields.path);
  const patch =
    stringOf(fields.input ?? fields.patch ?? fields.patchText ?? fields.diff ?? fields.command ?? input) ?? "";
  const edits = patchEdits(patch);
  return edits.length > 0 || path === undefined ? edits : [{ path, added: addedInDiff(patch) }];
}

export function addedInDiff(diff: string): string {
  return diff
    .split(/\r?\n/)
    .flatMap((line, index, lines) => {
      const isHeader = line.startsWith("+++ ") && lines[index - 1]?.startsWith("--- ");
      return line.startsWith("+") && !isHeader ? line.slice(1) : [];
    })
    .join("\n");
}

/** Reads the format of `apply_patch`. A file that is moved is edited under both its names. */
export function patchEdits(patch: string): Edit[] {
  return patch.split(/^(?=\*\*\* )/m).flatMap((part) => {
    const path = PATCHED_FILE.exec(part)?.[1]?.trim();
    return path ? { path, added: addedInDiff(part) } : [];
  });
}
