// What reads a chat's transcript, for the guards that depend on earlier steps.
export { readRawTranscript } from "#local/transcripts/read-file";
