// An application in production, which gets its skill from the service and sends back traces and feedback.
import { DAY_MS, TICK_MS } from "./service.js";
import { requestOf, traceOf } from "./spans.js";
import { sentence } from "./words.js";
import { FIRST_DAY } from "./workload.js";

const TURNS_A_SESSION = 4;
/** Every other rating is a low score with a comment. */
export const RATED_ONE_IN = 20;

/**
 * Runs every tick of one day, with the turns spread evenly over it. Each asks for the text and is exported by itself,
 * which is the dearest way.
 * @param {import("./team.js").SimulatedTeam} team @param {{ day: number, turns: number }} load
 */
export async function serveUsers(team, { day, turns }) {
  const { service, random } = team;
  const [start, skill] = [FIRST_DAY + day * DAY_MS, team.anySkill()];
  let turn = 0;
  for (let time = 0; time < DAY_MS; time += TICK_MS) {
    await service.tick(start + time);
    for (; (turn * DAY_MS) / turns < time + TICK_MS; turn++) {
      service.now = Math.max(service.now, start + (turn * DAY_MS) / turns);
      const session = `${day}-${Math.floor(turn / TURNS_A_SESSION)}`;
      const { text } = await team.call("getSkillText", { params: { skill }, query: { session } });
      const trace = traceOf(random, { skillText: text.replace(/^---.*?---\n/s, ""), session, at: service.now });
      await team.call("addSpans", { raw: requestOf([trace], "protobuf") });
      if (turn % RATED_ONE_IN === 0) {
        const rating = turn % (2 * RATED_ONE_IN) === 0 ? { score: 0, comment: sentence(random) } : { score: 1 };
        await team.call("addFeedback", { body: { trace: trace.id, ...rating } });
      }
      await service.settle();
    }
  }
}
