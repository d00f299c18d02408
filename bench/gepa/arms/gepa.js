import { join } from "node:path";
import { installVenv } from "../../../scripts/venv.js";
import { HOME } from "../store.js";
import { jsonFrom } from "./child.js";

/** @param {{ withRule: boolean }} variant @returns {import("../run.js").Arm} */
export const gepaArm =
  ({ withRule }) =>
  async ({ task, log, callsLeft, ...job }) => {
    const home = join(HOME, "venv");
    installVenv({ home, requirements: join(import.meta.dirname, "requirements.txt"), neededBy: "GEPA" });
    const { assertion = null, error, fix } = task.correction;
    // GEPA has no place for a correction but a case's feedback, so it goes on each reply with the same mistake.
    const correction = { assertion, text: `A person said: ${withRule ? `${error} ${fix}` : error}` };
    const input = JSON.stringify({ ...job, ...task, correction, budget: callsLeft() });
    return jsonFrom(join(home, "bin/python"), [join(import.meta.dirname, "optimise.py")], { log, input });
  };
