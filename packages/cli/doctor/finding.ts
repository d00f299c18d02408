import type { Workspace } from "#core/workspace";
import type { LocalContext } from "#models/local/cache";
import type { Scratch } from "../session/scratch-store.js";

export interface Finding {
  subject: string;
  /** A fault stops something that the user has set up, and a warning is theirs to mend too. `off` is optional. */
  status: "ok" | "off" | "warning" | "fault";
  message: string;
  mend: string | null;
}

/** What is being examined. */
export interface Setup extends Scratch, LocalContext {
  root: string;
  workspace: Workspace;
  isLoggedIn: boolean;
}

export function ok(subject: string, message: string): Finding {
  return { subject, status: "ok", message, mend: null };
}

const withMend =
  (status: Finding["status"]) =>
  (subject: string, message: string, mend: string): Finding => ({ subject, status, message, mend });

export const off = withMend("off");
export const warning = withMend("warning");
export const fault = withMend("fault");
