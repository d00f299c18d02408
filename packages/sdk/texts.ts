import { LRUCache } from "lru-cache";
import { DarwinError } from "./public.js";
import type { Served, Service } from "./service.js";

/** The service remembers each session's version, so a session that drops out of the cache only costs a request. */
const CACHE_CHARACTERS = 16_000_000;
/** While the service can't be reached, one call in this time waits for it. */
const RETRY_MS = 10_000;
/** How long a session that began in an outage keeps its text. The service doesn't know of it, and might give another. */
const OUTAGE_SESSION_MS = 60 * 60_000;
/** After a day with no request the service may take a session for a new one, and give it another text. */
const SESSION_MS = 23 * 60 * 60_000;
const REPORT_MS = 60_000;

interface Settings {
  refreshMs: number;
  timeoutMs: number;
  onError(error: DarwinError): void;
}

/** Decides when to ask the service for a skill's text, and what to use when it gives none. */
export class Texts {
  readonly #cache = new LRUCache<string, { served: Served; refreshAt: number; waitFrom: number }>({
    maxSize: CACHE_CHARACTERS,
    sizeCalculation: ({ served }, key) => key.length + JSON.stringify(served).length,
  });
  /** By skill: its current text, as last seen. */
  readonly #stable = new LRUCache<string, Served>({ max: 1000 });
  readonly #reportedAt = new LRUCache<string, number>({ max: 100 });
  readonly #requests = new Map<string, Promise<Served | DarwinError>>();
  /** Set while the service can't be reached. */
  #retryAt: number | undefined;

  constructor(
    private readonly service: Service,
    private readonly settings: Settings,
  ) {}

  /** Undefined stands for the caller's fallback. With no fallback and no text, it throws the service's failure. */
  async get(skill: string, session: string | undefined, hasFallback: boolean): Promise<Served | undefined> {
    const key = JSON.stringify([skill, session]);
    const cached = this.#cache.get(key);
    // A canary may be pulled at any moment, so its text is never used unchecked.
    if (cached && !cached.served.canary && Date.now() < cached.waitFrom) {
      if (Date.now() >= cached.refreshAt && this.#mayAsk()) {
        cached.refreshAt = Date.now() + Math.min(RETRY_MS, this.settings.refreshMs);
        void this.#ask(key, skill, session).then((answer) => answer instanceof DarwinError && this.#report(answer));
      }
      return cached.served;
    }

    const hasSpare = hasFallback || cached !== undefined || this.#stable.has(skill);
    const answer = this.#mayAsk() || !hasSpare ? await this.#ask(key, skill, session) : undefined;
    if (answer && !(answer instanceof DarwinError)) return answer;

    if (answer?.code === "refused") this.#cache.delete(key);
    const spare = this.#cache.get(key)?.served ?? this.#stable.get(skill);
    if (answer && !spare && !hasFallback) throw answer;
    if (answer) this.#report(answer);
    if (spare && !this.#cache.has(key)) this.#keep(key, spare, session === undefined ? 0 : OUTAGE_SESSION_MS);
    return spare;
  }

  /** In an outage, the caller that gets a yes is the only one until the next retry is due. */
  #mayAsk(): boolean {
    if (this.#retryAt === undefined) return true;
    if (Date.now() < this.#retryAt) return false;
    this.#retryAt = Date.now() + RETRY_MS;
    return true;
  }

  #ask(key: string, skill: string, session: string | undefined): Promise<Served | DarwinError> {
    const request =
      this.#requests.get(key) ?? this.#fetch(key, skill, session).finally(() => this.#requests.delete(key));
    this.#requests.set(key, request);
    return request;
  }

  async #fetch(key: string, skill: string, session: string | undefined): Promise<Served | DarwinError> {
    const answer = await this.service.text(skill, session, this.settings.timeoutMs).catch((error: unknown) => {
      return error instanceof DarwinError ? error : new DarwinError("usage", `${error}`);
    });
    const isDown = answer instanceof DarwinError && answer.code === "unreachable";
    this.#retryAt = isDown ? Date.now() + RETRY_MS : undefined;
    if (answer instanceof DarwinError) return answer;
    if (answer.current) this.#stable.set(skill, answer);
    this.#keep(key, answer, this.settings.refreshMs);
    return answer;
  }

  #keep(key: string, served: Served, freshMs: number): void {
    this.#cache.set(key, { served, refreshAt: Date.now() + freshMs, waitFrom: Date.now() + SESSION_MS });
  }

  #report(error: DarwinError): void {
    if (Date.now() < (this.#reportedAt.get(error.message) ?? -Infinity) + REPORT_MS) return;
    this.#reportedAt.set(error.message, Date.now());
    this.settings.onError(error);
  }
}
