import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import type { z } from "zod";
import { Problem } from "#api/http/problems";
import { KEYED, type Route, TEAM_PATH } from "#api/http/route";
import type { Client, RouteRequest } from "#api/routes/client";
import { DarwinError, InputError, InterruptedError, type Progress, ServiceBusyError } from "#core/base";
import { parseJson } from "#core/text";
import { rootCause } from "#models/remote";
import type { Login } from "./login.js";

const USUAL_RETRIES = { attempts: 4, timeLimitMs: 120_000 };
const LONGEST_WAIT_SECONDS = 60;

export type RetryLimits = typeof USUAL_RETRIES;

interface Request<Body> extends RouteRequest<Body> {
  /** For each attempt, in place of the client's own limit. */
  timeLimitMs?: number;
}

/** Calls one team's routes over HTTP. */
export class ApiClient implements Client {
  constructor(
    readonly login: Login,
    private readonly progress: Progress,
    readonly signal: AbortSignal,
    private readonly retries = USUAL_RETRIES,
  ) {}

  async call<Body extends z.ZodType, Query extends z.ZodObject, Answer extends z.ZodType>(
    route: Route<Body, Query, Answer>,
    request: Request<z.input<Body>> = {},
  ): Promise<z.output<Answer>> {
    const bytes = await this.send(route, request);
    const raw = route.gives?.startsWith("text/") ? bytes.toString() : bytes;
    const { success, data } = route.answer.safeParse(route.gives ? raw : parseJson(bytes.toString()));
    if (success) return data;
    throw new DarwinError(
      `${this.login.url} gave an answer that this Darwin can't read. Check the address, or upgrade Darwin.`,
    );
  }

  async pause(milliseconds: number): Promise<void> {
    await setTimeout(milliseconds, undefined, { signal: this.signal }).catch(() => {
      throw new InterruptedError();
    });
  }

  private async send(route: Route, given: Request<unknown>): Promise<Buffer> {
    // Every attempt has the same key, so the server records it once.
    const key = route.headers === KEYED.headers ? { "idempotency-key": randomUUID() } : undefined;
    const request = { ...given, headers: { ...key, ...given.headers } };
    const isRepeatable = route.isRepeatable || route.method === "GET" || route.method === "PUT";
    for (let attempt = 1; ; attempt++) {
      const { status, bytes, retryAfter } = await this.exchange(route, request);
      if (status >= 200 && status < 300) return bytes;
      const failure = this.failureOf(status, bytes);
      const isPassing =
        status === 429 ? retryAfter <= LONGEST_WAIT_SECONDS : isRepeatable && (status === 0 || status > 500);
      if (!isPassing || attempt === this.retries.attempts) throw failure;
      if (status === 429) this.progress.warn(failure.message.replace("Try again", "Trying again"));
      await this.pause(retryAfter * 1000 || 100 * 3 ** (attempt - 1));
    }
  }

  /** With no answer at all, the status is 0 and the bytes say why. */
  private async exchange(
    route: Route,
    { params, query = {}, body, headers, timeLimitMs = this.retries.timeLimitMs }: Request<unknown>,
  ): Promise<{ status: number; bytes: Buffer; retryAfter: number }> {
    const values: Record<string, string> = { ...params, team: this.login.team };
    const url = new URL(
      this.login.url +
        (TEAM_PATH + route.path).replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(values[name] ?? "")),
    );
    for (const [name, value] of Object.entries(query))
      if (value !== undefined) url.searchParams.set(name, String(value));
    // Node may collect a time limit that only `AbortSignal.any` refers to, which then never fires.
    const timeLimit = AbortSignal.timeout(timeLimitMs);
    try {
      const response = await fetch(url, {
        method: route.method,
        headers: {
          authorization: `Bearer ${this.login.apiKey}`,
          "content-type": route.takes ?? "application/json",
          ...headers,
        },
        body: body instanceof Uint8Array ? body : JSON.stringify(body),
        redirect: "manual",
        signal: AbortSignal.any([this.signal, timeLimit]),
      });
      const retryAfter = Number(response.headers.get("retry-after")) || 0;
      return { status: response.status, bytes: Buffer.from(await response.arrayBuffer()), retryAfter };
    } catch (error) {
      if (this.signal.aborted) throw new InterruptedError();
      const why = timeLimit.aborted ? `no answer in ${timeLimitMs / 1000} s` : rootCause(error);
      return { status: 0, bytes: Buffer.from(why), retryAfter: 0 };
    }
  }

  private failureOf(status: number, bytes: Buffer): DarwinError {
    const { url, team } = this.login;
    if (status === 0) return new ServiceBusyError(`${url} can't be reached (${bytes}).`);
    const detail = Problem.safeParse(parseJson(bytes.toString())).data?.detail;
    const Failure = status === 429 || status > 500 ? ServiceBusyError : DarwinError;
    if (detail === undefined)
      return new Failure(`${url} answered ${status}, and not as Darwin would. Check the address.`);
    if (status === 401)
      return new DarwinError(
        `${url} doesn't take this key for ${team}. It may have been rotated or revoked: run "darwin login".`,
      );
    return [400, 404, 409, 413].includes(status) ? new InputError(detail) : new Failure(detail);
  }
}
