import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import { InputError, InterruptedError } from "#core/base";
import type { Io } from "../screen/terminal.js";

/** Asks a person at a terminal. */
export async function askInTerminal({ stdin, stderr, signal }: Io, question: string): Promise<string> {
  if (stdin === undefined) return "";
  stderr.write(question);
  const lines = createInterface({ input: stdin, terminal: false, signal });
  try {
    for await (const line of lines) return line.trim();
  } finally {
    // Left open, it would keep the command from ever exiting.
    lines.close();
  }
  throw new InterruptedError();
}

/** Reads one line, from a person or a pipe, without showing it. */
export function askForSecret({ stdin, stderr, signal }: Io, label: string): Promise<string> {
  const missing = new InputError(`No ${label.toLowerCase()} was given.`);
  if (stdin === undefined) return Promise.reject(missing);
  const terminal = stdin.isTTY === true;
  const lines = createInterface({
    input: stdin,
    output: new Writable({ write: (_chunk, _encoding, done) => done() }),
    terminal,
    signal,
  });
  if (terminal) stderr.write(`${label}: `);
  return new Promise<string>((resolve, reject) => {
    lines
      .once("line", resolve)
      .once("SIGINT", () => reject(new InterruptedError()))
      .once("close", () => reject(missing));
  }).finally(() => {
    lines.close();
    if (terminal) stderr.write("\n");
  });
}
