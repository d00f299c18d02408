// Built as a file of its own, which a hook loads only when it has a command to read.
export { readScript } from "#core/checks";
