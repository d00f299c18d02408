import { join } from "node:path";
import { z } from "zod";
import { logPaths } from "#core/formats";
import type { HookFiles } from "./hook-files.js";

const names = z.array(z.string());

/** Where each log ended at some moment, by its path. */
const LogMarks = z.record(z.string(), z.object({ size: z.int(), tail: z.string() }));
export type LogMarks = z.infer<typeof LogMarks>;

const Chat = z.object({
  /** When the hooks first heard of it, and when it was last active. */
  since: z.string(),
  at: z.string(),
  keepsAll: z.boolean(),
  /** The turns that the agent has finished, and that have yet to be found in the transcript. */
  stops: z.array(z.object({ at: z.string(), reply: z.string().nullable() })),
  /** The keys of the turns that have been counted. */
  counted: names,
  hasEnded: z.boolean(),
});
export type Chat = z.infer<typeof Chat>;

/** All that the worker remembers between runs. Only the worker reads it. */
const State = z.object({
  /** By the path of the transcript. */
  chats: z.record(z.string(), Chat).default({}),
  /** The entries that have been taken from each. */
  joinedLogs: z.record(z.string(), z.object({ stamp: z.string(), entries: names })).default({}),
  /** The agents that get a text of their own. */
  readers: names.default([]),
  /** The last boot texts that the store or the server gave, and how far the logs went then. */
  texts: z.record(z.string(), z.string()).default({}),
  textLogs: LogMarks.default({}),
  /** The logs that the settings name. */
  named: z.object({ errorLogs: names, learnings: names }).default({ errorLogs: [], learnings: [] }),
  /** Null until the store or the server has answered once. */
  news: names.nullable().default(null),
  /** The name of each kind of work's failure, once it has been told. */
  troubles: z.record(z.string(), z.string()).default({}),
});
export type State = z.infer<typeof State>;

export function loadState(files: HookFiles): State {
  return State.safeParse(files.read("state")).data ?? State.parse({});
}

export function sharedErrorLogs({ root }: HookFiles, { named }: State): string[] {
  return logPaths("errors", named).map((path) => join(root, path));
}

/** Adds to a list that keeps only its latest. */
export function remember(list: readonly string[], item: string, limit: number): string[] {
  return [...list.filter((each) => each !== item), item].slice(-limit);
}
