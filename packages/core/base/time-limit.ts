import { createContext, Script } from "node:vm";

const context = createContext({});
const call = new Script("work()");

/** Stops work that never yields, which no timer could. Undefined if it ran out of time. The script is only that call. */
export function withinTime<T>(milliseconds: number, work: () => T): { value: T } | undefined {
  context.work = work;
  try {
    return { value: call.runInContext(context, { timeout: milliseconds }) as T };
  } catch (error) {
    // This error belongs to the other context, so `instanceof` doesn't know it.
    if (Reflect.get(Object(error), "code") === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  } finally {
    context.work = undefined;
  }
}
