// What judges tool calls: the shell parser and the action types.
export { readScript, touchesOf } from "#core/checks";
export { judgeCall, judgeTurn } from "#core/guards";
