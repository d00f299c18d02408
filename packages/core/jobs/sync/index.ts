// Use cases that merge a folder's files into the team's.

export { applyEdits } from "./push.js";
export { KNOWN_COMMITS, type Step } from "./push-commit.js";
export { checkPush, type FileChange, finishPush, mayPush, Push, PushRequest, PushResult } from "./push-request.js";
export { changeProfile, changeSettings, reportTeam, SettingsChange, TeamReport } from "./team-settings.js";
