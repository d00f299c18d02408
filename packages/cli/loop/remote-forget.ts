import { ROUTES } from "#api/routes/index";
import { sync } from "#client/sync";
import type { Link } from "#client/team-folder";
import { waitAfter } from "#core/base";
import { askToForget, reportForgetting, type ToForget } from "#core/jobs/upkeep";
import { type ForgetResult, isProposalId, proposals } from "#core/records";
import { finishForgetting } from "#local/working-copy/forget";
import { impliedSync } from "./implied-sync.js";

/** A proposal is on this machine, and all else on the server. */
export async function remoteForget(link: Link, target: ToForget): Promise<ForgetResult> {
  const { client, root, store, ports: team } = link;
  if ("id" in target && isProposalId(target.id)) {
    const { status, ruleId } = (await proposals.get(team.records, target.id))?.value ?? {};
    const ofRule = status === "kept" && ruleId ? await remoteForget(link, { id: ruleId }) : undefined;
    const id = await askToForget(team, target, "", false);
    await store.exclusively(() => finishForgetting({ root, store, team }));
    return ofRule ?? reportForgetting(team, id);
  }
  // The folder learns from its own copy of the logs which words to look for.
  if ("id" in target) await impliedSync(link, false);
  let result = await client.call(ROUTES.forget, { body: target, isRepeatable: true });
  for (let polls = 0; !result.done && result.waitsFor === null; polls++) {
    await client.pause(waitAfter(polls));
    result = await client.call(ROUTES.getForgotten, { params: { id: result.id } });
  }
  const { problems } = await sync(link, { push: false, dropsCopies: true });
  for (const problem of problems) team.progress.warn(problem);
  return result;
}
