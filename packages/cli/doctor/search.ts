import { InputError } from "#core/base";
import { type Finding, fault, off, ok, type Setup } from "./finding.js";

const SUBJECT = "web search";
const CHOOSE = 'For "darwin research --web", set BRAVE_API_KEY, or DARWIN_SEARCH to "searxng:<base URL>".';

/** Only the setting is checked, since a search may be billed. */
export async function checkSearch({ env, team, isLoggedIn }: Setup): Promise<Finding[]> {
  if (isLoggedIn) return [];
  const [choice = "", key] = [env.DARWIN_SEARCH?.trim(), env.BRAVE_API_KEY?.trim()];
  if (!choice && !key) return [off(SUBJECT, "None is set up.", CHOOSE)];
  try {
    team.library.web();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return [fault(SUBJECT, "DARWIN_SEARCH names no search engine at an http or https address.", CHOOSE)];
  }
  if (/^searxng:/i.test(choice)) return [ok(SUBJECT, "SearXNG")];
  return [key ? ok(SUBJECT, "Brave") : fault(SUBJECT, "Brave has no key.", "Set BRAVE_API_KEY.")];
}
