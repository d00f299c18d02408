// One reader for each client's transcripts. Nothing past this folder knows the client.

export { beforeAddedBlocks, SENT_BACK } from "./added-blocks.js";
export { stepOfCall, stepOfUse } from "./call-step.js";
export type { CursorRow } from "./cursor.js";
export { skillLoadedBy, typedInGemini } from "./gemini.js";
export { fromRoot, isWithin, resolved, worktreeOf } from "./paths.js";
export { NO_TRANSCRIPT, readTrace, type Transcript, TranscriptReader, traceOf } from "./read.js";
export { fieldLines, isRow, type Row, rowOf, rowsOf, stringOf } from "./rows.js";
export { type Action, actionOf } from "./tools.js";
