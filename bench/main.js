// Prints the figures behind docs/performance.md. Usage: npm run bench [-- ROW...]
import { fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { printFigures } from "./figures.js";
import { ROWS } from "./rows.js";

// No benchmark may reach AWS or report on itself, whatever the machine's own settings are.
const OFFLINE = {
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_ENDPOINT_URL: "http://127.0.0.1:9",
  AWS_REGION: "us-east-1",
  AWS_PROFILE: "",
  AWS_ACCESS_KEY_ID: "bench",
  AWS_SECRET_ACCESS_KEY: "bench",
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
  DO_NOT_TRACK: "1",
  DARWIN_URL: "",
  TZ: "UTC",
};

/**
 * A process for each row, so that none inherits another's heap or compiled code.
 * @param {string} row
 * @returns {Promise<import("./figures.js").Figure[] | undefined>}
 */
async function measure(row) {
  const child = fork(join(import.meta.dirname, "run-row.js"), [row], { env: { ...process.env, ...OFFLINE } });
  let figures;
  child.on("message", (message) => {
    figures = message;
  });
  await once(child, "close");
  return figures;
}

const asked = process.argv.slice(2);
const unknown = asked.find((row) => !Object.hasOwn(ROWS, row));
if (unknown !== undefined) {
  console.error(`There is no row "${unknown}". The rows are ${Object.keys(ROWS).join(", ")}.`);
  process.exit(2);
}

const figures = [];
const failed = [];
for (const row of asked.length > 0 ? asked : Object.keys(ROWS)) {
  console.error(`Measuring ${row}…`);
  const measured = await measure(row);
  if (measured === undefined) failed.push(row);
  figures.push(...(measured ?? []));
}
console.log(`\nNode ${process.versions.node}, ${availableParallelism()} cores\n`);
printFigures(figures);
// A missed target is a figure like any other. Only a row that gave none is a failure.
if (failed.length > 0) {
  console.error(`\nNot measured: ${failed.join(", ")}. The cause is above.`);
  process.exitCode = 1;
}
