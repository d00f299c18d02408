import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { addDays } from "#core/base";
import { hostedService } from "../../support/hosted.js";
import { CITATION, caseWriter } from "../../support/scripted-model.js";
import { FACT_FILES, QUESTION, researcher } from "../../support/scripted-researcher.js";
import { addApplicationInCanary } from "../../support/traced-team.js";
import { RULE, SCOUT } from "../../support/workspace.js";
import { codingDay, GENERATED } from "./coding-chats.js";

const EXAMPLE = "packages/cli/example";
const START = "2026-03-30T09:00:00.000Z";
const GOOD = {
  [SCOUT]: `Downloads doubled to 48,000 ${CITATION}.`,
  "cron-health": "STATUS: FAIL invoice-sync timed out while it waited for the database.",
};
const POOR = { [SCOUT]: "Downloads doubled to 48,000.", "cron-health": "Sorry, invoice-sync seems to have timed out." };

/** Scripted: does better once its skill has the rule. */
function agent(skill, prompt) {
  if (skill.includes("name: scout"))
    return `${prompt.split(". ")[0].replace(/\.$/, "")}${skill.includes("[Source:") ? ` ${CITATION}` : ""}.`;
  if (skill.includes("name: cron")) return skill.includes('"STATUS:') ? GOOD["cron-health"] : POOR["cron-health"];
  return "Thank you for your patience.";
}

/**
 * Five scripted weeks, on a scripted model. A guard stops one mistake, one comes back, one is proved in its skill, and
 * one is only told.
 */
export async function fiveWeeks() {
  const server = await hostedService();
  const team = await server.addTeam();
  const paths = readdirSync(EXAMPLE, { recursive: true }).filter((path) => statSync(join(EXAMPLE, path)).isFile());
  await team.push({
    ...Object.fromEntries(
      paths
        .filter((path) => path.startsWith("skills/"))
        .map((path) => [path, readFileSync(join(EXAMPLE, path), "utf8")]),
    ),
    "skills/meeting-notes/SKILL.md":
      "---\nname: meeting-notes\ndescription: Sums up a meeting.\n---\n\n- List what was decided.\n",
    "darwin.yaml": "samples: 1\n",
  });
  Object.assign(server.model, { agent, caseWriter: caseWriter() });

  for (let day = 0; day <= 34; day += 2) {
    server.now = addDays(START, day);
    await codingDay(server, team, day);
    for (const [skill, good] of Object.entries(GOOD)) {
      const isGood = (n) => (skill === SCOUT ? day > 8 : (day + n) % 3 > 0);
      const outputs = [0, 1, 2].map((n) => ({
        name: `day-${day}-${n}.md`,
        text: `${isGood(n) ? good : POOR[skill]}${" ".repeat(day + n)}`,
      }));
      await team.call("POST", `/skills/${skill}/scores`, { outputs });
      await team.call("POST", "/activity", { agent: skill, outcome: day === 20 ? "failure" : "success" });
    }
    if (day === 8) await team.correct("The brief gave a download count with no source and no date.", RULE);
    if (day === 8) await team.call("POST", "/runs", { job: "sweep", skill: SCOUT });
    if (day === 30) await team.correct("It gave times in the server's zone.", "Give times in UTC.", null);
    await server.service.idle();
    await team.run("verification");
  }
  await team.run("consolidation");
  return { server, team };
}

/** Those weeks and two days more, which put something on every page of the dashboard. */
export async function busyTeam() {
  const { server, team } = await fiveWeeks();
  await team.correct("The report buried the failure.", 'Start with "STATUS: OK" or "STATUS: FAIL".', "cron-health");
  await team.call("POST", "/runs", { job: "sweep", skill: "cron-health" });
  await server.service.idle();
  await team.call("POST", "/approvals", { target: (await team.get("/trials/cron-health")).id, decision: "approve" });
  await server.service.idle();
  await team.run("verification");
  server.now = addDays(server.now, 2);
  await team.call("POST", "/reverts", { target: "cron-health", reason: "The pager can't parse it." });
  await server.service.idle();
  await team.correct("Readers misread the times.", "Give times in the reader's zone.", null);
  await team.correct("It left the old build behind.", "Run rm -rf build before each release.", "release-notes");
  await team.correct("The reply never signed off.", 'End with "Kind regards, the support team".', "support-reply");
  await team.correct("The notes named no owner.", 'End each action with "Owner:" and a name.', "meeting-notes");
  const run = await team.run("run");
  const application = await addApplicationInCanary(server, team);

  server.model.agent = researcher();
  const documents = Object.entries(FACT_FILES).map(([name, text]) => ({
    name,
    text,
    url: `https://ferries.example/${name}`,
  }));
  const research = (await team.call("POST", "/research", { question: QUESTION, documents })).body;
  await server.service.idle();
  await team.keyFor("agent", "support-bot");
  const { items: waiting } = await team.get("/approvals");
  const { items: mistakes } = await team.get("/mistakes");
  const pageOf = (start) => `/mistakes/${mistakes.find(({ words }) => words.startsWith(start)).id}`;
  const details = {
    skill: `/skills/${SCOUT}`,
    "waiting-edit": `/edits/${waiting.find(({ kind }) => kind === "edit").id}`,
    "live-edit": `/edits/${(await team.get(`/trials?skill=${SCOUT}&withEdit=true`)).items.find((each) => each.promotedAt).id}`,
    "mistake-back": pageOf(GENERATED.said),
    "mistake-proved": pageOf("The brief"),
    trace: `/traces/${(await team.get("/traces?session=shop-32")).items[0].id}`,
    ...application,
    run: `/runs/${run.id}`,
    brief: `/research/${research.id}`,
  };
  return { server, team, details };
}
