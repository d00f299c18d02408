// What judges one tool call: the shell parser and the action types.
export { readScript, touchesOf } from "#core/checks";
export { judgeCall } from "#core/guards";
