import { rmSync, statSync } from "node:fs";
import { z } from "zod";
import { addDays } from "#core/calendar";
import { InterruptedError, ServiceBusyError } from "#core/errors";
import { type CorrectResult, readCorrection } from "#core/jobs/correct";
import type { Clock } from "#core/ports";
import { scrub } from "#core/text/personal";
import { redact } from "#core/text/redact";
import { gist } from "#core/text/wording";
import type { Loop, TypedCorrection } from "../loop/loop.js";
import { enqueue } from "./queue.js";
import { type HookFiles, newId } from "./quick/hook-files.js";
import { digest } from "./quick/log-marks.js";
import type { HookEvent } from "./worker/hook-event.js";

/** For this long, the words of a queued correction are taken for a second try at it, and not for a new mistake. */
const RETYPED_WITHIN_DAYS = 7;
/** Hooks that have not run for this long have been removed, and would never clear what is left for them. */
const HOOKS_GONE_AFTER_MS = 7 * 86_400_000;

const Try = z.object({ id: z.string(), madeAt: z.iso.datetime() });

/** The loop for a command or a tool: hooks hear of its corrections, which are queued if a server doesn't answer. */
export function withHooks(loop: Loop, files: HookFiles, clock: Clock, isRemote: boolean): Loop {
  return {
    ...loop,
    async correct(typed) {
      const now = clock.now();
      const result = await (isRemote ? correctOrQueue(files, loop, typed, now) : loop.correct(typed));
      noteLogged(files, redacted(typed), now);
      return result;
    },
  };
}

/** One that is queued still fails: there is no id to give, and no revert is done. */
async function correctOrQueue(
  files: HookFiles,
  loop: Loop,
  typed: TypedCorrection,
  now: string,
): Promise<CorrectResult> {
  const correction = redacted(typed);
  const words = digest(
    JSON.stringify([typed.skill, typed.agent, typed.error, typed.fix].map((part) => gist(redact(part ?? "")))),
  );
  const { data: earlier } = Try.safeParse(files.read("tries", words));
  const isRetyped = earlier !== undefined && now <= addDays(earlier.madeAt, RETYPED_WITHIN_DAYS);
  const { id, madeAt } = isRetyped ? earlier : { id: newId(), madeAt: now };
  try {
    const result = await loop.correct(isRetyped ? { ...typed, madeAt } : typed, id);
    if (earlier) rmSync(files.path("tries", words), { force: true });
    return result;
  } catch (cause) {
    // An agent's shell ends a command that takes too long, and nobody would run it again.
    if (!(cause instanceof ServiceBusyError || cause instanceof InterruptedError)) throw cause;
    enqueue(files, id, { kind: "correction", correction: { ...correction, madeAt }, skills: [] });
    files.write("tries", { id, madeAt }, words);
    noteLogged(files, correction, now);
    const why = cause instanceof InterruptedError ? "Interrupted." : cause.message;
    throw new ServiceBusyError(
      `The correction is queued${isRetyped ? " already" : ""}, so don't record it again. It goes with the first command or hook that reaches the server.\n${why}`,
    );
  }
}

function redacted(typed: TypedCorrection): TypedCorrection {
  const { skill, agent, error, fix, request } = readCorrection(typed);
  const kept = (text: string | null | undefined): string | undefined => (text ? redact(text) : undefined);
  return {
    skill: kept(skill),
    agent: kept(agent),
    error,
    fix: kept(fix),
    request: request ? scrub(request) : undefined,
  };
}

/** An agent may have done this, in answer to a line that a hook has caught. */
function noteLogged(files: HookFiles, { agent, error, fix }: TypedCorrection, at: string): void {
  const ranAt = statSync(files.path("briefing"), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (Date.now() - ranAt > HOOKS_GONE_AFTER_MS) return;
  const entry = { agent: agent ?? null, error, fix: fix ?? null };
  files.write("events", { kind: "logged", entry, session: "", agent: "", at, logs: {} } satisfies HookEvent, newId());
}
