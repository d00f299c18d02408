import { fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { LAMBDA_NODE } from "../../../scripts/lambda-node.js";
import { REGION } from "../../support/template.js";

const end = (child) => child.kill("SIGKILL") && once(child, "close");

/**
 * Runs the template's functions from the assets that synth staged, each in a process of Lambda's Node with its own
 * variables and no others. Its access key is its logical id, which is how the gateway knows its role.
 */
export function startFunctions({ assets, endpoints, onLine, onUnset }) {
  const processes = new Map();
  const waiting = new Map();

  function start(fn) {
    const file = join(assets, `asset.${fn.Code.S3Key.replace(".zip", "")}`, fn.Handler.replace(/\.handler$/, ".mjs"));
    const settings = { bundle: pathToFileURL(file).href, name: fn.Ref, timeout: fn.Timeout, runtime: fn.Runtime };
    const child = fork(new URL("runtime.js", import.meta.url), [JSON.stringify(settings)], {
      execPath: LAMBDA_NODE,
      execArgv: [],
      env: {
        ...fn.Environment.Variables,
        ...endpoints,
        AWS_REGION: REGION,
        AWS_ACCESS_KEY_ID: fn.id,
        AWS_SECRET_ACCESS_KEY: "test",
        AWS_EC2_METADATA_DISABLED: "true",
        AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
      },
    });
    return child.on("message", ({ line, unset, id, ...outcome }) => {
      if (line) onLine(fn, line);
      else if (unset) onUnset(fn, unset);
      else waiting.get(id).resolve(outcome);
    });
  }

  return {
    /** Gives `{ result }` or `{ error }`. */
    invoke(fn, event, now) {
      if (!processes.has(fn.id)) processes.set(fn.id, start(fn));
      const id = randomUUID();
      processes.get(fn.id).send({ id, event, now });
      return new Promise((resolve) => waiting.set(id, { fn, resolve }));
    },
    /** Ends its process in the middle of its work, and answers each caller as Lambda does. */
    async kill({ id }) {
      await end(processes.get(id));
      processes.delete(id);
      const error = { errorType: "Runtime.ExitError", errorMessage: "The process was killed." };
      for (const { fn, resolve } of waiting.values()) if (fn.id === id) resolve({ error });
    },
    stop: () => Promise.all([...processes.values()].map(end)),
  };
}
