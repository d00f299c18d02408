import {
  type DarwinError,
  ModelBusyError,
  ModelReplyError,
  ModelThrottledError,
  ModelUnavailableError,
  retryAfter,
} from "#core/base";
import { oneLine, redact, shorten } from "#core/text";
import { CURRENT_MODELS } from "./current.js";

/** Providers give these the status of a bad prompt or of a rate limit, so only their names and words tell. */
const SPENT =
  /insufficient_quota|billing_error|(?:spend|usage|billing_hard)[ _]limit|credit[ _]balance|insufficient[ _]balance|budget[ _](?:has been )?exceeded|ServiceQuotaExceeded|too many tokens per day|exceeded your current quota(?!.*retry)/is;
const NO_USE_CASE = /use case details have not been/i;
const NOT_OFFERED = [
  [/marked by provider as legacy/i, "is closed to accounts that don't already use it"],
  [/end of its life|model_decommissioned|model.{0,80} (?:has been|was|is) (?:retired|deprecated)/i, "is retired"],
  [/model_not_found|model identifier is invalid|not a valid model|(?:invalid|unknown) model/i, "is unknown or retired"],
] as const;
const WRONG_SET_UP = /inference profile|on-demand throughput|invalid_api_key|api key not valid|organization_on_hold/i;
const NO_TOOLS =
  /(?:not|n't) support (?:tool|function)|that support tool|(?:tools?|function)(?: use| call\w*)?\W+(?:with .{1,40} )?(?:is|are) not (?:currently )?(?:supported|enabled)|enable-auto-tool-choice|requires --jinja/i;
const STATUS_IN_STREAM = [
  [/rate_limit|Throttling|insufficient_quota|\b429\b/i, 429],
  [/overloaded|ServiceUnavailable|\b(?:503|529)\b/i, 503],
  [/billing_error|\b402\b/i, 402],
  [/ValidationException|invalid_request_error/i, 400],
] as const;

/** A server's own words, fit for a message. */
function detailOf(text: string): string {
  return shorten(oneLine(redact(text)), 300).replace(/\.$/, "");
}

/** What a server answered in place of a reply. */
export interface Refusal {
  /** Missing for an error in the middle of a stream, which has only a name. */
  status?: number;
  /** The server's own message. */
  detail: string;
  /** The names that it gives the error. */
  codes?: string;
  /** Reads a header of the response. */
  header?(name: string): string | null | undefined;
  /** Set where a provider has a way of its own to refuse a stream. */
  cannotStream?: boolean;
}

export const ENDED_EARLY: Refusal = { detail: "the stream ended early" };
export const UNREADABLE_EVENT: Refusal = { detail: "an event can't be read" };

/** Sorts a refusal into: try again, give up on this reply, or give up on this model. `hint` says what to check. */
export function errorFor(name: string, refusal: Refusal, hint: string): DarwinError {
  const { detail, codes = "", header } = refusal;
  const status = refusal.status ?? STATUS_IN_STREAM.find(([sign]) => sign.test(codes))?.[1];
  if (status === undefined) return new ModelBusyError(`${name} broke off its reply: ${detailOf(detail)}`);
  const retryAfterMs = header && retryAfter(header);
  const message = `${name} answered ${status}: ${detailOf(detail)}`;
  const said = `${codes} ${detail}`;
  const unusable = (advice: string): DarwinError => new ModelUnavailableError(`${message}. ${advice}`);
  if (status === 402 || ([400, 403, 429].includes(status) && SPENT.test(said)))
    return unusable("The account has reached a spend limit or used up its quota. Raise that, and run again.");
  if ([429, 503, 529].includes(status)) return new ModelThrottledError(message, { retryAfterMs });
  if (status === 408 || status === 409 || status >= 500) return new ModelBusyError(message, { retryAfterMs });
  if (NO_USE_CASE.test(said))
    return unusable("The account must first submit Anthropic's use-case form, in Bedrock's console.");
  const lack = status === 401 ? undefined : NOT_OFFERED.find(([sign]) => sign.test(said))?.[1];
  if (lack) return unusable(`The model ${lack}. ${suggestionFor(name)}`);
  if ([400, 413, 422].includes(status) && !WRONG_SET_UP.test(said)) return new ModelReplyError(message);
  return unusable(status === 404 ? `The model is unknown or retired. ${hint} ${suggestionFor(name)}` : hint);
}

/** Only replays fail for this, so the run doesn't give up on the model. */
export function toolsRefusedBy(name: string, { detail }: Refusal): DarwinError | undefined {
  if (!NO_TOOLS.test(detail)) return undefined;
  return new ModelReplyError(`${name} can't call tools, which a replay needs. Its server says: ${detailOf(detail)}`);
}

function suggestionFor(name: string): string {
  const current = Object.values(CURRENT_MODELS).find((each) => each.split(":")[0] === name.split(":")[0]);
  return current === name ? "Name another." : `A current one is ${current}.`;
}
