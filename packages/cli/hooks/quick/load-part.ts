import { readFileSync } from "node:fs";
import { join } from "node:path";

/** The files of `hooks/parts`. Each is far larger than a hook, so it is built apart, and loaded only when needed. */
interface Parts {
  calls: typeof import("../parts/calls.js");
  chats: typeof import("../parts/chats.js");
  scrub: typeof import("../parts/scrub.js");
}

const loaded: Partial<Parts> = {};

/** Only for built hooks. The build compiles each part ahead of time, and a Node of another version ignores that. */
export function loadPart<Name extends keyof Parts>(name: Name): Parts[Name] {
  const known = loaded[name];
  if (known) return known;
  const { Script } = process.getBuiltinModule("node:vm");
  const filename = join(__dirname, "parts", `${name}.cjs`);
  const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData: readFileSync(`${filename}.v8`) });
  const part: Parts[Name] = script.runInThisContext()(require);
  loaded[name] = part;
  return part;
}
