import { closest, distance } from "fastest-levenshtein";

/** A failure that its message explains in full, so it is shown without a stack trace. */
export class DarwinError extends Error {
  constructor(message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = new.target.name;
  }
}

/** Wrong usage, or input that can't be read. */
export class InputError extends DarwinError {}

export class NotFoundError extends InputError {}

/** Input that is too large. The message names the limit. */
export class LimitError extends InputError {}

export class PausedError extends InputError {
  constructor() {
    super("The team is paused. An admin resumes it in the team's settings.");
  }
}

/** A risky change, which goes ahead if the person asks again and confirms it. */
export class UnconfirmedError extends InputError {}

/** Asked of a folder, it means something only for a team on a service. */
export class ServiceOnlyError extends InputError {}

/** A key or a signature that is missing or wrong. */
export class UnauthorizedError extends InputError {}

/** A key whose role is too weak. */
export class ForbiddenError extends InputError {}

/** Too much at once. The message names the limit. */
export class TooManyError extends DarwinError {
  constructor(
    message: string,
    readonly retryAfterSeconds: number,
  ) {
    super(message);
  }
}

/** A conditional write lost to another writer. */
export class ConflictError extends DarwinError {}

/** A service behind a port is throttling or down. The same work may succeed later. */
export class ServiceBusyError extends DarwinError {}

/** A write that Darwin may never make. */
export class BoundaryError extends DarwinError {}

/** Stored data that this release can't open. It is left untouched. */
export class FormatError extends DarwinError {}

/** The model that was asked for can't be used at all: unreachable, unknown, refusing the key or out of credit. */
export class ModelUnavailableError extends DarwinError {}

/** No connection could be made. That may pass, if the model has answered before. */
export class ModelUnreachableError extends ModelUnavailableError {}

/** There is no model, by choice or because the default one can't be had. Work that needs none carries on. */
export class NoModelError extends DarwinError {}

/** A passing failure that is worth another call. */
export class ModelBusyError extends DarwinError {
  /** The wait that the server asked for. */
  readonly retryAfterMs: number | undefined;

  constructor(message: string, options?: ErrorOptions & { retryAfterMs?: number | undefined }) {
    super(message, options);
    this.retryAfterMs = options?.retryAfterMs;
  }
}

/** The model is overloaded, or over its rate. That says nothing about the prompt, so it is never stored as a reply. */
export class ModelThrottledError extends ModelBusyError {}

/** The server refused the form of a request, and the next will have another. A provider has only a few to try. */
export class RequestAdjustedError extends ModelBusyError {}

/** One reply that can't be scored: empty, cut off, blocked or failed. */
export class ModelReplyError extends DarwinError {}

/** A reply that did arrive, and is empty or not whole. */
export class IncompleteReplyError extends ModelReplyError {}

/** A call that was stopped at a time limit. */
export class ModelTimeoutError extends ModelReplyError {
  constructor(
    message: string,
    readonly isWorthAnotherTry = false,
  ) {
    super(message);
  }
}

/** So many of a version's replies can't be scored that the rest say nothing. */
export class UnscorableError extends DarwinError {}

/** One search that gave no answer. Another may. */
export class SearchFailedError extends DarwinError {}

/** A source that can't be fetched, may not be, or holds no text. */
export class UnreadableError extends DarwinError {}

/** A webhook's answer that is not 2xx. */
export class DeliveryRefusedError extends DarwinError {
  constructor(
    host: string,
    readonly status: number,
    readonly retryAfterMs?: number,
  ) {
    super(`${host} answered ${status}.`);
  }
}

export class BudgetError extends DarwinError {}

export class InterruptedError extends DarwinError {
  constructor() {
    super("Interrupted. Run the command again to carry on where it stopped.");
  }
}

/** Something wrong in a user's file, with the line where that is known. */
export interface Problem {
  line: number | null;
  message: string;
}

export function describeProblems(path: string, problems: readonly Problem[]): string {
  return problems.map(({ line, message }) => `${path}${line === null ? "" : `:${line}`}: ${message}`).join("\n");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** ` Did you mean "x"?` when one of the names is close enough to be a typo, otherwise nothing. */
export function didYouMean(typed: string, names: readonly string[]): string {
  if (names.length === 0) return "";
  const wanted = typed.toLowerCase();
  const nearest = closest(wanted, [...names]);
  const isClose = distance(wanted, nearest) <= Math.max(2, wanted.length / 3);
  const guess = isClose ? nearest : names.find((name) => wanted.length > 2 && name.startsWith(wanted));
  return guess === undefined ? "" : ` Did you mean "${guess}"?`;
}
