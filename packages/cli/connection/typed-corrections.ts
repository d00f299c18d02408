import { rmSync } from "node:fs";
import { z } from "zod";
import { addDays, InterruptedError, ServiceBusyError } from "#core/base";
import { type CorrectResult, type NewCorrection, readCorrection } from "#core/jobs/capture";
import { gist, redact, scrub } from "#core/text";
import { type HookFiles, newId } from "../hook-files/hook-files.js";
import { digest } from "../hook-files/log-marks.js";
import type { Message } from "../hook-files/message.js";
import { enqueue } from "./queue.js";

/** For this long, the words of a queued correction are taken for a second try at it, and not for a new mistake. */
const RETYPED_WITHIN_DAYS = 7;

const Try = z.object({ id: z.string(), madeAt: z.iso.datetime() });

/** An agent may be waiting, and a correction that gets no answer is queued. */
export const CORRECT_WITHIN_MS = 10_000;

type Typed = z.input<typeof NewCorrection>;

/**
 * Sends a command's or a tool's correction, and queues it if the server doesn't answer. One that is queued still fails:
 * there is no id to give, and no revert is done.
 */
export async function correctOrQueue(
  files: HookFiles,
  typed: Typed,
  now: string,
  send: (correction: Typed, key: string) => Promise<CorrectResult>,
): Promise<CorrectResult> {
  const correction = redacted(typed);
  const parts = [typed.skill, typed.agent, typed.error, typed.fix, ...(typed.request ? [typed.request] : [])];
  const words = digest(JSON.stringify(parts.map((part) => gist(redact(part ?? "")))));
  const { data: earlier } = Try.safeParse(files.read("tries", words));
  const isRetyped = earlier !== undefined && now <= addDays(earlier.madeAt, RETYPED_WITHIN_DAYS);
  const { id, madeAt } = isRetyped ? earlier : { id: newId(), madeAt: now };
  try {
    const result = await send(isRetyped ? { ...typed, madeAt } : typed, id);
    if (earlier) rmSync(files.path("tries", words), { force: true });
    return result;
  } catch (cause) {
    // An agent's shell ends a command that takes too long, and nobody would run it again.
    if (!(cause instanceof ServiceBusyError || cause instanceof InterruptedError)) throw cause;
    enqueue(files, id, { kind: "correction", correction: { ...correction, madeAt }, skills: [] });
    files.write("tries", { id, madeAt }, words);
    const why = cause instanceof InterruptedError ? "Interrupted." : cause.message;
    throw new ServiceBusyError(
      `The correction is queued${isRetyped ? " already" : ""}, so don't record it again. It goes with the first command or hook that reaches the server.\n${why}`,
    );
  }
}

function redacted(typed: Typed): Extract<Message, { kind: "correction" }>["correction"] {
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
