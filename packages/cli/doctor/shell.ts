import { execFile } from "node:child_process";
import { constants } from "node:fs";
import { access } from "node:fs/promises";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { COMMAND_PREFIX } from "#models/catalogue";

const ASSIGNMENT = /^\w+=/;

/** A shell line's words without their quotes. Nothing is expanded. */
export function wordsOf(line: string): string[] {
  return (line.match(/(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\;|&])+/g) ?? []).map((word) =>
    word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, "$1$2$3"),
  );
}

/** The program of a `command:` model, if the shell would not find it. One that only the shell can work out passes. */
export async function missingProgram(
  model: string,
  cwd: string,
  path: string | undefined,
): Promise<string | undefined> {
  const words = model.startsWith(COMMAND_PREFIX) ? wordsOf(model.slice(COMMAND_PREFIX.length)) : [];
  const program = words.find((word) => !ASSIGNMENT.test(word));
  if (program === undefined || /[$`~(){}*<>]/.test(program) || words[0]?.startsWith("PATH=")) return undefined;
  const search = program.includes("/")
    ? access(resolve(cwd, program), constants.X_OK)
    : promisify(execFile)("/bin/sh", ["-c", 'command -v "$1"', "sh", program], { cwd, env: { PATH: path } });
  return search.then(
    () => undefined,
    () => program,
  );
}
