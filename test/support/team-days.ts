import { addDays } from "#core/base";
import { CITATION, scriptedModel } from "./scripted-model.js";
import { SCOUT, skillFiles, workspace } from "./workspace.js";

const START = "2026-01-05T10:00:00.000Z";
export const timeOn = (day, hours = 0) => addDays(START, day + hours / 24);
export const dateOn = (day) => timeOn(day).slice(0, 10);

export const OUTPUTS = {
  poor: "The project has 9 stars.",
  good: `The project has 9 stars ${CITATION}.`,
  bad: "9 stars.",
};

export function skillFile(name, description, metadata = {}) {
  const lines = Object.entries(metadata).map(([key, value]) => `  ${key}: ${value}\n`);
  return {
    [`skills/${name}/SKILL.md`]: `---\nname: ${name}\ndescription: ${description}\n${lines.length > 0 ? `metadata:\n${lines.join("")}` : ""}---\n\nDo it well.\n`,
  };
}

/** Radar gets the tuning until ACTIVE_BUILD, which Bolt leads. */
export const RIVALS = {
  ...skillFile("bolt", "Makes code faster.", { affinity: "M", tasks: "tuning", leads: "ACTIVE_BUILD" }),
  ...skillFile("radar", "Tests code.", { affinity: "H", tasks: "tuning", leads: "GENESIS" }),
};

/** A team on a set clock, with a scripted model, that works through the command line alone. */
export async function teamDays(files = {}, script = {}) {
  const model = await scriptedModel(script);
  const ws = workspace({ ...skillFiles(), "darwin.yaml": "samples: 1\n", ...files }, model.env);
  let made = 0;
  const team = Object.assign(ws, {
    model,
    on: (day, hours) => ws.at(timeOn(day, hours)),
    /** Rows in the activity log. */
    work: (day, ...agents) =>
      ws.edit(
        ".agents/PROJECT.md",
        (log) => log + agents.map((agent) => `| ${dateOn(day)} | ${agent} | Work | a.ts | done |\n`).join(""),
      ),
    /** Outputs, made and scored now. */
    async produce(kind, count = 1) {
      const names = Array.from({ length: count }, () => `scratch/${++made}.md`);
      for (const name of names) ws.write(name, `${OUTPUTS[kind]}${"\n".repeat(made)}`);
      await ws.json("score", "--skill", SCOUT, ...names);
    },
    note: (day, agent, title, text) =>
      ws.edit(`.agents/${agent}.md`, (log) => `${log}## ${dateOn(day)} - ${title}\n${text}\n\n`),
    /** Routes a tuning task, and reports that the chosen agent did it. Bolt always fails at these. */
    async tune(failing = "bolt") {
      const { id, agent } = await ws.json("route", "Tune the query", "--task-type", "tuning");
      const outcome = agent === failing ? "failure" : "success";
      await ws.json("activity", "--agent", agent, "--task-type", "tuning", "--routing", id, "--outcome", outcome);
      return agent;
    },
    async verify() {
      const result = await ws.json("verify");
      if (result.error) throw new Error(result.error);
      return { ...result, action: (title) => result.actions.find((each) => each.title.includes(title)) };
    },
  });
  return team;
}
