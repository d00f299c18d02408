import pLimit from "p-limit";
import { RESEARCH_WAIT_MS } from "#api/mcp/research-tools";
import type { Memory } from "#api/mcp/tool";
import { follow } from "#core/research";
import { clockFrom } from "#local/settings/environment";
import type { Loop } from "../loop/loop.js";
import type { Session } from "../session/session.js";
import { storeReleaser } from "./release-store.js";

/** More would only poll for the folder's lock. */
const CALLS_AT_ONCE = 4;

export interface FolderMemory extends Memory {
  /** Resolves once every call so far has ended. */
  settled(): Promise<unknown>;
}

/** Each call opens the folder as a command does, so it sees what others wrote, and nothing is held in between. */
export function folderMemory(session: Session): FolderMemory {
  const clock = clockFrom(session.io.env);
  const inTurn = pLimit(CALLS_AT_ONCE);
  const releaseStore = storeReleaser();
  const running = new Set<Promise<unknown>>();
  const inLoop = <T>(work: (loop: Loop) => Promise<T>): Promise<T> => tracked(inTurn(() => session.inLoop(work)));
  function tracked<T>(work: Promise<T>): Promise<T> {
    const call = work.finally(() => {
      running.delete(call);
      releaseStore();
    });
    running.add(call);
    return call;
  }
  return {
    correct: ({ error, fix, skill, agent, request }) =>
      inLoop((loop) =>
        loop.correct({
          error,
          fix: fix ?? undefined,
          skill: skill ?? undefined,
          agent: agent ?? undefined,
          request: request ?? undefined,
        }),
      ),
    boot: (reader) => inLoop((loop) => loop.boot(reader)),
    searchRules: (search) => inLoop((loop) => loop.searchRules(search)),
    submit: ({ skill, ...output }) => inLoop((loop) => loop.submit(skill, { ...output, madeAt: clock.now() })),
    // The research goes on after the call has been answered, and holds up no other.
    startResearch: (asked) =>
      new Promise((resolve, reject) => {
        tracked(session.inLoop((loop) => loop.research(asked, resolve))).catch(reject);
      }),
    awaitResearch: (id) => inLoop((loop) => follow(() => loop.getResearch(id), AbortSignal.timeout(RESEARCH_WAIT_MS))),
    settled: () => Promise.allSettled(running),
  };
}
