import { randomBytes } from "node:crypto";
import { DarwinError } from "#core/base";
import { type Hosted, MASTER_KEY, NEW_PROFILE, type Service, type Team } from "#core/teams";
import { secretsFrom } from "../settings/environment.js";
import { LOCAL_TEAM } from "../working-copy/working-copy.js";

/** A folder as a service of one team, which is what the API's routes work on. Its profile and secret are never stored. */
export function hostFolder(team: Team, root: string, queue: Service["queue"]): Hosted {
  const service: Service = {
    root,
    directory: team.records,
    clock: team.clock,
    secrets: secretsFrom({ [MASTER_KEY]: randomBytes(32).toString("hex") }),
    courier: { post: () => Promise.reject(new DarwinError("A folder sends no webhooks.")) },
    offeredModels: [],
    team: () => team,
    queue,
  };
  return { name: LOCAL_TEAM, team, profile: NEW_PROFILE, service };
}
