import { excerpt, scoreReply } from "#core/checks";
import type { Guard } from "./guard.js";
import type { Objection } from "./judge-call.js";

/** Judges a turn's last reply, by guards of the text types. */
export function judgeReply(guards: readonly Guard[], reply: string): Objection[] {
  return guards.flatMap((guard) =>
    scoreReply([guard.assertion], reply).flatMap(({ result, reason = "" }): Objection | [] => {
      if (result === "fail") return { guard, isBroken: true, evidence: excerpt(reply) };
      return result === "error" ? { guard, isBroken: false, doubt: reason } : [];
    }),
  );
}
