import { STATUS_CODES } from "node:http";
import { z } from "zod";
import {
  BudgetError,
  ConflictError,
  ForbiddenError,
  InputError,
  InterruptedError,
  LimitError,
  ModelBusyError,
  ModelUnavailableError,
  NotFoundError,
  PausedError,
  ServiceBusyError,
  ServiceOnlyError,
  TooManyError,
  UnauthorizedError,
  UnconfirmedError,
} from "#core/base";
import { redact, shorten } from "#core/text";
import type { Refusal } from "./route.js";

/** As RFC 9457 has it. */
export const Problem = z.object({ type: z.string(), title: z.string(), status: z.int(), detail: z.string() });

export class UnsupportedMediaError extends InputError {}

/** The narrower kinds come first. */
const STATUSES = [
  [UnauthorizedError, 401],
  [ForbiddenError, 403],
  [NotFoundError, 404],
  [PausedError, 409],
  [ServiceOnlyError, 409],
  [BudgetError, 409],
  [LimitError, 413],
  [UnsupportedMediaError, 415],
  [UnconfirmedError, 422],
  [InputError, 400],
  [TooManyError, 429],
  [ModelUnavailableError, 502],
] as const;

export function problem(status: number, detail: string, headers: Record<string, string> = {}): Response {
  const body: z.infer<typeof Problem> = { type: "about:blank", title: STATUS_CODES[status] ?? "", status, detail };
  return new Response(JSON.stringify(body), {
    status,
    headers: { "content-type": "application/problem+json", ...headers },
  });
}

function refusal(status: number, detail: string, headers: Record<string, string> = {}): Refusal {
  return { status, detail: redact(shorten(detail, 4000)), headers };
}

const NAMES_A_COMMAND = /"darwin [a-z]|(?:with|give|add) "?--[a-z]/;

/** An error may end with the command that mends it, which is of no use to someone in the dashboard. */
export function withoutCommands(detail: string): string {
  const sentences = detail.split(/(?<=[.?]) (?=["A-Z])/);
  return sentences.filter((each, index) => index === 0 || !NAMES_A_COMMAND.test(each)).join(" ");
}

/** What went wrong on the service's side may name its tables and folders, so only the log is told that. */
export function refusalFor(error: unknown): Refusal {
  for (const [Kind, status] of STATUSES) {
    if (!(error instanceof Kind)) continue;
    if (error instanceof TooManyError)
      return refusal(status, error.message, { "retry-after": String(error.retryAfterSeconds) });
    return refusal(status, error.message, status === 401 ? { "www-authenticate": "Bearer" } : {});
  }
  if (error instanceof ModelBusyError)
    return refusal(503, error.message, { "retry-after": String(Math.ceil((error.retryAfterMs ?? 30_000) / 1000)) });
  return error instanceof ServiceBusyError || error instanceof ConflictError || error instanceof InterruptedError
    ? refusal(503, "The service is busy. Send the request again.", { "retry-after": "1" })
    : refusal(500, "The service failed. Its log has the cause.");
}
