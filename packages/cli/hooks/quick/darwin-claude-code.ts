// What Claude Code runs.
import { runHook } from "./run-hook.js";

runHook("claude-code");
