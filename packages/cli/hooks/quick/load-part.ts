import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

/** The files of `hooks/parts`. Each is far larger than a hook, so it is built apart, and loaded only when needed. */
interface Parts {
  calls: typeof import("../parts/calls.js");
  chats: typeof import("../parts/chats.js");
  checklists: typeof import("../parts/checklists.js");
  scrub: typeof import("../parts/scrub.js");
}

const loaded: Partial<Parts> = {};

export function loadPart<Name extends keyof Parts>(name: Name): Parts[Name] {
  const part = loaded[name] ?? runPart<Parts[Name]>(name);
  loaded[name] = part;
  return part;
}

/** Only for built hooks. The build compiles each part ahead of time, and a Node of another version ignores that. */
export function runPart<Exports>(name: string): Exports {
  const filename = join(__dirname, "parts", `${name}.cjs`);
  const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData: readFileSync(`${filename}.v8`) });
  return script.runInThisContext()(require, __dirname);
}
