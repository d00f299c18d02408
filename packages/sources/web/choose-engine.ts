import { InputError, type Secrets } from "#core/base";
import { braveEngine } from "./brave.js";
import type { Engine } from "./search.js";
import { searxngEngine } from "./searxng.js";

const SEARXNG = "searxng:";
const CHOICES =
  'Set DARWIN_SEARCH to "brave", with the key in BRAVE_API_KEY, or to "searxng:<base URL>". On AWS, the operator sets webSearch.';

export function chooseEngine(
  env: Readonly<Record<string, string | undefined>>,
  secrets: Secrets,
  braveUrl: string | undefined,
): Engine {
  const choice = env.DARWIN_SEARCH?.trim() || (env.BRAVE_API_KEY?.trim() ? "brave" : "");
  if (choice === "") throw new InputError(`No web search is set up. ${CHOICES}`);
  if (choice.toLowerCase() === "brave") return braveEngine(secrets, braveUrl);
  const base = choice.toLowerCase().startsWith(SEARXNG) ? URL.parse(choice.slice(SEARXNG.length)) : null;
  if (base && /^https?:$/.test(base.protocol)) return searxngEngine(base);
  // The value isn't repeated, as it may be a key or hold a password.
  throw new InputError(`DARWIN_SEARCH names no search engine at an http or https address. ${CHOICES}`);
}
