import { ROUTES } from "#api/routes/index";
import { skillAt } from "#core/formats";
import { hasRole } from "#core/teams";
import { gatherSignals } from "#local/working-copy/project-signals";
import { listFiles } from "./team-files.js";
import type { Link } from "./team-folder.js";

/** Sends what git says of the folder's project, if the key may. */
export async function sendSignals({ client, root, ports }: Link): Promise<void> {
  const { role, files } = await listFiles(client);
  if (!hasRole(role, "approver")) return;
  const paths = [...files.keys()].filter((path) => skillAt(path) !== undefined || /^\.agents\/[^/]+\.md$/.test(path));
  const signals = await gatherSignals(root, ports.clock.now(), paths);
  if (signals) await client.call(ROUTES.putSignals, { body: signals });
}
