// Tells which skill and version made a trace, and makes a skill of a prompt that an application keeps in code.

export { type Attribution, promptMatcher } from "./matcher.js";
