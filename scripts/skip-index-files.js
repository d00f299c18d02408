import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const CORE = new URL("../packages/core/", import.meta.url);
const FROM_CORE = /^(import|export) (\{[^}]*\}) from "#core\/([^"]+)";/gm;
const EXPORTED = /^export (\{[^}]*\}) from "\.\/([^"]+)\.js";/gm;

/** @type {(list: string) => string[]} */
const valuesIn = (list) => (list.match(/[\w$][\w$ ]*[\w$]|[\w$]/g) ?? []).filter((name) => !name.startsWith("type "));

/**
 * Points a file's imports from core at the files that define them. esbuild puts into a shared chunk all that an index
 * file leads to, which would double the size of the smaller functions.
 * @param {string} source
 */
export function skipIndexFiles(source) {
  return source.replace(FROM_CORE, (_, verb, list, folder) => {
    const exported = [...readFileSync(new URL(`${folder}/index.ts`, CORE), "utf8").matchAll(EXPORTED)];
    const statements = valuesIn(list).map((value) => {
      const file = exported.find(([, names = ""]) => valuesIn(names).includes(value.split(" as ")[0] ?? ""))?.[2];
      if (!file) throw new Error(`#core/${folder} doesn't export ${value}.`);
      return `${verb} { ${value} } from ${JSON.stringify(fileURLToPath(new URL(`${folder}/${file}.ts`, CORE)))};`;
    });
    return statements.join(" ");
  });
}
