// What Codex runs.
import { runHook } from "./run-hook.js";

runHook("codex");
