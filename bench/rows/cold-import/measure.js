import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { FUNCTION_OPTIONS } from "../../../scripts/function-options.js";
import { median } from "../../figures.js";
import { inTempFolder } from "../../folders.js";
import { sized } from "../../size.js";

const RUNS = sized(21, 1);
const ROOT = join(import.meta.dirname, "../../..");
const WEBHOOKS = ["incoming-webhook", "webhook"];
const MODEL_OR_CDK = /^packages\/models\/|^infra\/|anthropic|bedrock|llama|aws-cdk|node_modules\/constructs\//;

/** @returns {Promise<import("../../figures.js").Figure[]>} */
export function measure() {
  return inTempFolder(async (folder) => {
    for (const name of WEBHOOKS) await refuseModelOrCdk(name, folder);
    await build({ ...FUNCTION_OPTIONS, entryPoints: [join(import.meta.dirname, "dynamo-only.js")], outdir: folder });
    const bundles = [...[...WEBHOOKS, "api"].map(bundleOf), join(folder, "dynamo-only.mjs")];
    const runs = Array.from({ length: RUNS }, () => bundles.map(timeImport));
    const [incoming, outgoing, api, beside] = bundles.map((_, index) => median(runs.map((run) => run[index])));
    const common = { unit: "ms", beside, peer: "only the DynamoDB client", target: { atMost: 1.5 } };
    return [
      { ...common, work: "Cold import: the Lambda that takes in webhooks", measured: incoming },
      { ...common, work: "Cold import: the Lambda that sends them", measured: outgoing },
      { ...common, work: "Cold import: the API's Lambda", measured: api, target: null },
    ];
  });
}

/** @param {string} name */
function bundleOf(name) {
  return join(ROOT, "dist/bundles", `${name}.mjs`);
}

/** @param {string} bundle */
function timeImport(bundle) {
  const args = [join(import.meta.dirname, "time-import.js"), pathToFileURL(bundle).href];
  const env = { ...process.env, DARWIN_DEPLOYMENT: "bench" };
  return Number(execFileSync(process.execPath, args, { env, encoding: "utf8" }));
}

/**
 * Bundles the function again, for the list of all that goes into it.
 * @type {(name: string, outdir: string) => Promise<void>}
 */
async function refuseModelOrCdk(name, outdir) {
  const options = { absWorkingDir: ROOT, entryPoints: [`functions/${name}.ts`], outdir, metafile: true };
  const { metafile } = await build({ ...FUNCTION_OPTIONS, ...options });
  const found = Object.keys(metafile.inputs).filter((path) => MODEL_OR_CDK.test(path));
  if (found.length > 0) throw new Error(`${name} holds ${found.join(", ")}.`);
  if (readFileSync(bundleOf(name)).length !== readFileSync(join(outdir, `${name}.mjs`)).length)
    throw new Error(`${bundleOf(name)} is not the bundle that was checked.`);
}
