import { rmSync } from "node:fs";
import { messageOf } from "#core/errors";
import type { History } from "#core/jobs/history";
import type { Status } from "#core/jobs/status";
import { redact } from "#core/text/redact";
import { oneLine, shorten } from "#core/text/wording";
import type { HookFiles } from "../quick/hook-files.js";
import { digest } from "../quick/log-marks.js";
import type { NewsItem } from "../quick/news.js";
import type { State } from "./state.js";

const TROUBLES = {
  exchange: "corrections are queued until this is mended",
  chats: "a chat could not be taken in",
};

/** Leaves each new thing for a hook to tell, and takes back those that are no longer so. */
export function postNews(files: HookFiles, state: State, { waiting }: Status, { trials }: History): void {
  const current = new Map<string, NewsItem>();
  const add = (id: string, kind: NewsItem["kind"], subject = ""): unknown =>
    current.set(digest(`${kind} ${id}`), { kind, subject });
  for (const { id, skill, promotedAt, revert } of trials)
    if (revert?.at || promotedAt) add(id, revert?.at ? "reverted" : "promoted", skill);
  for (const { id, kind, skill, reason } of waiting) {
    // It is never cut short, since approving it also accepts the risks that its end names.
    if (kind === "proposal") current.set(digest(id), { kind, subject: id, detail: reason });
    else add(`${kind} ${id} ${skill}`, "waiting");
  }
  const posted = new Set(state.news);
  for (const [id, item] of current) {
    // What happened before the hooks were there is history.
    const isNews = state.news !== null || item.kind === "waiting" || item.kind === "proposal";
    if (isNews && !posted.has(id)) files.write("news", item, id);
  }
  for (const id of posted) if (!current.has(id)) rmSync(files.path("news", id), { force: true });
  state.news = [...current.keys()];
}

/** A failure is told once, however long it lasts and however its message varies. Null says that it is over. */
export function postTrouble(files: HookFiles, state: State, work: keyof typeof TROUBLES, failure: Error | null): void {
  if (failure === null) {
    rmSync(files.path("news", work), { force: true });
    delete state.troubles[work];
  } else if (state.troubles[work] !== failure.name) {
    files.write("news", troubleItem(TROUBLES[work], failure), work);
    state.troubles[work] = failure.name;
  }
}

export function troubleItem(what: string, error: unknown): NewsItem {
  return { kind: "trouble", subject: `${what}: ${shorten(oneLine(redact(messageOf(error))), 250)}` };
}

export function asError(error: unknown): Error {
  return error instanceof Error ? error : new Error(String(error));
}
