import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { CLI, inTempFolder, writeFiles } from "../../folders.js";
import { jsonFrom } from "./child.js";

/** @param {{ withRule: boolean }} variant @returns {import("../run.js").Arm} */
export const darwinArm =
  ({ withRule }) =>
  ({ task, callsLeft, url, log }) =>
    inTempFolder(async (home) => {
      const workspace = join(home, "workspace");
      const env = {
        HOME: home,
        DARWIN_MODEL: "openai:agent",
        DARWIN_EDITOR_MODEL: "openai:reflector",
        OPENAI_BASE_URL: `${url}/v1`,
      };
      const darwin = (/** @type {string[]} */ ...args) =>
        jsonFrom(process.execPath, [CLI, ...args, "--workspace", workspace, "--json"], { log, env });
      writeFiles(workspace, filesOf(task));
      const { error, fix } = task.correction;
      await darwin("correct", "--skill", task.name, "--error", error, ...(withRule ? ["--fix", fix] : []));
      // Storing a correction can take a call too.
      const { skills } = await darwin("run", "--max-calls", String(callsLeft()));
      const { verdict, reason } = skills[0] ?? {};
      return { text: await readFile(join(workspace, "skills", task.name, "SKILL.md"), "utf8"), verdict, reason };
    });

/** @param {import("../tasks.js").Task} task */
function filesOf({ name, text, checklist, training, validation }) {
  const evals = [...training, ...validation].map((each, index) => ({ id: index + 1, ...each }));
  return {
    // Decoding is greedy, so a second sample would repeat the first.
    "darwin.yaml": "samples: 1\n",
    [`skills/${name}/SKILL.md`]: text,
    [`skills/${name}/checklist.json`]: JSON.stringify({ skill_name: name, assertions: checklist }),
    [`skills/${name}/evals/evals.json`]: JSON.stringify({ skill_name: name, evals }),
  };
}
