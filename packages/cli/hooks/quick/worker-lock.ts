import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import type { HookFiles } from "../../hook-files/hook-files.js";

/** A lock is renewed far more often than this. */
const LAPSES_AFTER_MS = 60_000;
const RENEW_EVERY_MS = 5000;

/** The worker's, or the one for reading ended chats, which takes too long to hold up the rest. */
type Lock = "lock" | "learnerLock";

// A hook takes the worker's lock and hands it to the worker that it starts, so a burst of hooks starts only one.

export function takeLock(files: HookFiles, lock: Lock = "lock"): boolean {
  const path = files.path(lock);
  files.prepare(path);
  if (hasLapsed(path)) releaseLock(files, lock);
  try {
    writeFileSync(path, String(process.pid), { flag: "wx" });
    return true;
  } catch {
    return false;
  }
}

/** Renews the lock, or hands it on. */
export function holdLock(files: HookFiles, pid: number, lock: Lock = "lock"): void {
  writeFileSync(files.path(lock), String(pid));
}

export function releaseLock(files: HookFiles, lock: Lock = "lock"): void {
  rmSync(files.path(lock), { force: true });
}

/** Keeps a lock that has been taken until the work is done. */
export async function whileHolding<T>(files: HookFiles, lock: Lock, work: () => Promise<T>): Promise<T> {
  const renewal = setInterval(() => existsSync(files.path(lock)) && holdLock(files, process.pid, lock), RENEW_EVERY_MS);
  try {
    return await work();
  } finally {
    clearInterval(renewal);
    releaseLock(files, lock);
  }
}

function hasLapsed(path: string): boolean {
  try {
    if (Date.now() - statSync(path).mtimeMs > LAPSES_AFTER_MS) return true;
    const pid = Number(readFileSync(path, "utf8"));
    // Signal 0 only asks whether the process is there.
    if (pid > 0) process.kill(pid, 0);
    return false;
  } catch (error) {
    return error instanceof Error && "code" in error && error.code === "ESRCH";
  }
}
