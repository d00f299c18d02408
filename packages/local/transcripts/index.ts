export { findTranscripts, transcriptsUnder } from "./find.js";
export { readTranscriptFile, stampOf } from "./read-file.js";
