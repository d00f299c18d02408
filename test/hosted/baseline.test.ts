import { expect, test } from "vitest";
import { hostedScout } from "../support/hosted.js";
import { CITATION } from "../support/scripted-model.js";
import { SCOUT } from "../support/workspace.js";

const SUBMIT = {
  async "a scoring run"(team, outputs) {
    for (const output of outputs) await team.call("POST", "/outputs", { skill: SCOUT, ...output });
    await team.run("scoring");
  },
  "one request": (team, outputs) => team.call("POST", `/skills/${SCOUT}/scores`, { outputs }),
};

test.each(Object.keys(SUBMIT))("weeks of outputs that are scored in %s show their rise", async (way) => {
  const { team } = await hostedScout();
  const made = (day, text) => ({ name: `${day}.md`, text, madeAt: `2026-03-${day}T09:00:00.000Z` });
  const [poor, good] = ["The project has 180K stars.", `The project has 180K stars ${CITATION}.`];
  await SUBMIT[way](team, [made("29", good), made("09", poor), made("28", good), made("10", poor)]);
  expect((await team.get("/status")).skills).toMatchObject([{ baseline: 33, score: 100, outputs: 2 }]);
});
