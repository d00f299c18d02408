import { ConflictError, ServiceBusyError } from "#core/base";
import type { Team } from "./team.js";

const ATTEMPTS = 100;
const LONGEST_BACK_OFF_MS = 2000;

/**
 * For a write that a paid call depends on: it outlasts other writers and a busy store, until the work is interrupted.
 * A busy store may have applied the write, so `attempt` must be safe to repeat.
 */
export async function persistently<T>({ clock, signal }: Team, attempt: () => Promise<T>): Promise<T> {
  for (let made = 1; ; made++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof ConflictError || error instanceof ServiceBusyError)) throw error;
      if (made === ATTEMPTS || (signal.aborted && made > 2))
        throw new ServiceBusyError(error.message, { cause: error });
    }
    await clock.sleep(Math.random() * Math.min(LONGEST_BACK_OFF_MS, 2 ** made));
  }
}
