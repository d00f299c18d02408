import { ForTeam, lambda, logger } from "#aws/lambda/handler";
import { asTeam } from "#aws/lambda/service";
import { variable } from "#aws/lambda/variables";
import { NO_TEAM, stepNamed } from "#core/workflows";

const step = stepNamed(variable("DARWIN_STEP"));

/** Deployed once for each step of the workflow, so that each has a role of its own. */
export const handler = lambda(ForTeam.loose(), async ({ team, ...input }, signal) => {
  logger.appendKeys({ trial: input.trial });
  const output = (await asTeam(team, signal, (hosted) => step(hosted.team, input))) ?? NO_TEAM;
  logger.info("Step done", { next: output.stage });
  return { team, ...output };
});
