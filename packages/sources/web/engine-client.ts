import { setTimeout as sleep } from "node:timers/promises";
import { retryAfter, SearchFailedError } from "#core/base";
import { stopIfAborted } from "../content/interruption.js";
import { failureCode } from "./guarded-request.js";

const TIME_LIMIT_MS = 20_000;
/** For one page of results, over all its attempts. */
export const MAX_WAIT_MS = 60_000;
const MAX_ATTEMPTS_THROTTLED = 8;
const MAX_ATTEMPTS_DOWN = 2;
const DEFAULT_PAUSE_MS = 1000;

export interface Answer {
  status: number;
  headers: Headers;
  /** Undefined unless the body is JSON. */
  json: unknown;
}

/** Calls one search engine, at a pace that all the searches under way share. */
export class EngineClient {
  private lastSentAt = 0;
  private pausedUntil = 0;

  constructor(
    private readonly name: string,
    /** The least time from one request to the next. */
    public spacingMs = 0,
  ) {}

  /** Gives the body of a 200. `inspect` sees each answer first, and throws for what no retry would mend. */
  async get(
    url: URL,
    headers: Readonly<Record<string, string>>,
    inspect: (answer: Answer) => void,
    signal: AbortSignal,
  ): Promise<unknown> {
    const deadline = Date.now() + MAX_WAIT_MS;
    for (let attempt = 1; ; attempt++) {
      await this.takeTurn(deadline, signal);
      const answer = await this.send(url, headers, signal);
      inspect(answer);
      const { status } = answer;
      if (status === 200) return answer.json;
      if (status === 429 && attempt >= MAX_ATTEMPTS_THROTTLED) throw this.throttled();
      if (status !== 429 && (status < 500 || attempt >= MAX_ATTEMPTS_DOWN))
        throw new SearchFailedError(`${this.name} answered ${status}.`);
      // Other processes share the limit, and would all come back at the same moment.
      const pause = pauseAskedBy(answer.headers) * (1 + Math.random() / 2);
      if (pause > MAX_WAIT_MS) throw this.throttled();
      this.pausedUntil = Math.max(this.pausedUntil, Date.now() + pause);
    }
  }

  private async takeTurn(deadline: number, signal: AbortSignal): Promise<void> {
    for (;;) {
      stopIfAborted(signal);
      const [now, freeAt] = [Date.now(), Math.max(this.lastSentAt + this.spacingMs, this.pausedUntil)];
      if (freeAt > deadline) throw this.throttled();
      if (freeAt <= now) break;
      await sleep(freeAt - now, undefined, { signal }).catch(() => {});
    }
    this.lastSentAt = Date.now();
  }

  private async send(url: URL, headers: Readonly<Record<string, string>>, signal: AbortSignal): Promise<Answer> {
    const timeout = AbortSignal.timeout(TIME_LIMIT_MS);
    try {
      const response = await fetch(url, {
        headers: { accept: "application/json", ...headers },
        // A redirect would carry the key to wherever it leads.
        redirect: "manual",
        signal: AbortSignal.any([signal, timeout]),
      });
      const json: unknown = await response.json().catch((error: unknown) => {
        if (!(error instanceof SyntaxError)) throw error;
      });
      return { status: response.status, headers: response.headers, json };
    } catch (error) {
      stopIfAborted(signal);
      if (timeout.aborted) throw new SearchFailedError(`${this.name} gave no answer in ${TIME_LIMIT_MS / 1000} s.`);
      throw new SearchFailedError(`${this.name} can't be reached at ${url.origin} (${failureCode(error)}).`);
    }
  }

  private throttled(): SearchFailedError {
    return new SearchFailedError(`${this.name} is limiting the rate of searches. Try again later.`);
  }
}

/** X-RateLimit-Reset is seconds for each window, the shortest first. */
function pauseAskedBy(headers: Headers): number {
  const reset = Number.parseFloat(headers.get("x-ratelimit-reset") ?? "") * 1000;
  return retryAfter((name) => headers.get(name)) ?? (reset >= 0 ? reset : DEFAULT_PAUSE_MS);
}
