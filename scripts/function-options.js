import { readFile } from "node:fs/promises";
import { skipIndexFiles } from "./skip-index-files.js";

/**
 * Lets esbuild leave out what isn't used. It can't see which members of the object `z` are, and would keep all of zod,
 * with its messages in every language. Through a namespace import it can.
 * @type {import("esbuild").Plugin}
 */
export const leanImports = {
  name: "lean-imports",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      loader: "ts",
      contents: skipIndexFiles(await readFile(path, "utf8")).replace(
        'import { z } from "zod"',
        'import * as z from "zod"',
      ),
    })),
};

/**
 * How a Lambda function is bundled.
 * @satisfies {import("esbuild").BuildOptions}
 */
export const FUNCTION_OPTIONS = {
  outExtension: { ".js": ".mjs" },
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  conditions: ["darwin-source", "module"],
  mainFields: ["module", "main"],
  minifyWhitespace: true,
  minifySyntax: true,
  // The state machine retries an error by its class's name.
  keepNames: true,
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  plugins: [leanImports],
  logLevel: "warning",
};
