// What judges one tool call: the shell parser and the action types.
export { readScript } from "#core/checks";
export { judgeCall } from "#core/guards";
