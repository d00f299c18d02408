import { findLogin } from "#client/login";
import { DarwinError, InterruptedError, ServiceBusyError } from "#core/base";
import { describeOverBudget, hasRole } from "#core/teams";
import { type Finding, fault, ok, type Setup, warning } from "./finding.js";

const PATIENCE = { attempts: 1, timeLimitMs: 10_000 };

export async function checkServer({ root, env, progress, signal }: Setup): Promise<Finding[]> {
  try {
    const login = await findLogin(env, root);
    if (login === undefined) return [];
    const [{ ApiClient }, { ROUTES }] = await Promise.all([import("#client/api-client"), import("#api/routes/index")]);
    const { team, you, paused, spending } = await new ApiClient(login, progress, signal, PATIENCE).call(ROUTES.getTeam);
    const key = `${you.name} (${you.role})`;
    return [
      ok("server", `${login.url} answers.`),
      hasRole(you.role, "agent")
        ? ok("key", key)
        : warning("key", `${key} can't record a correction or sync.`, "If you need to, ask an admin for an agent key."),
      paused
        ? warning("team", `${team} is paused: no job runs.`, 'An admin can set "paused" to false in its settings.')
        : ok("team", team),
      spending.overBudget
        ? warning("budget", describeOverBudget(spending), "An admin can raise monthlyTokens in the team's settings.")
        : ok("budget", `${spending.tokens} of ${spending.budget} tokens spent in ${spending.month}`),
    ];
  } catch (error) {
    if (!(error instanceof DarwinError) || error instanceof InterruptedError) throw error;
    if (error instanceof ServiceBusyError)
      return [fault("server", error.message, "Check the address, your network and that the server is running.")];
    const mend = env.DARWIN_URL?.trim() ? "Check DARWIN_URL and DARWIN_API_KEY." : 'Run "darwin login URL" again.';
    return [fault("login", error.message, mend)];
  }
}
