import { ForTeam, lambda, logger } from "#aws/lambda/handler";
import { asTeam } from "#aws/lambda/service";
import { variable } from "#aws/lambda/variables";
import { NO_TEAM, RESEARCH_STEPS } from "#core/workflows";

const name = variable("DARWIN_STEP");
const step = new Map(Object.entries(RESEARCH_STEPS)).get(name);
if (step === undefined) throw new RangeError(`The research workflow has no step "${name}".`);

/** The step gets `team` too, because a sub-question is told only what `Plan` hands on to it. */
export const handler = lambda(ForTeam.loose(), async (event, signal) => {
  logger.appendKeys({ research: event.research, subQuestion: event.subQuestion });
  const output = (await asTeam(event.team, signal, (hosted) => step(hosted.team, event))) ?? NO_TEAM;
  logger.info("Step done", { next: output.next });
  return output;
});
