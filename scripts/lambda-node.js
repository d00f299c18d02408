// The Node that Lambda runs the functions on, which is newer than the one that the CLI needs.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const VERSION = "24";

const home = fileURLToPath(new URL("../node_modules/.lambda-node", import.meta.url));

/** The emulator suite checks that this is the version that the template names. */
export const LAMBDA_NODE = process.env.DARWIN_LAMBDA_NODE || `${home}/bin/node`;

export function installLambdaNode() {
  if (process.env.DARWIN_LAMBDA_NODE || existsSync(LAMBDA_NODE)) return;
  const flags = ["--yes", "--quiet", "--override-channels", "--channel=conda-forge", `--prefix=${home}`];
  if (spawnSync("micromamba", ["create", ...flags, `nodejs=${VERSION}`], { stdio: ["ignore", 2, 2] }).status === 0)
    return;
  console.error(`The emulator suite needs Node ${VERSION}. Install micromamba, or set DARWIN_LAMBDA_NODE to its path.`);
  process.exit(2);
}
