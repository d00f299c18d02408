// What reads a checklist or a transcript, and judges a whole turn.
export { judgeTurn } from "#core/guards";
export { readGuards } from "#local/guards/read-guards";
export { readRawTranscript } from "#local/transcripts/read-file";
