// What reads a checklist, and knows every type of assertion.
export { judgeReply } from "#core/guards";
export { readGuards } from "#local/guards/read-guards";
