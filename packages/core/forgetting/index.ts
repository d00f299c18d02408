// Finds what came of a correction, and rewrites every record and snapshot without it.

export { carryOut, type Hooks } from "./carry-out.js";
export { FileCleaner } from "./clean-file.js";
export { readContents } from "./contents.js";
export { idsMeantBy, readSaid, scopeOf } from "./scope.js";
export { editsWithoutForgotten, readMarkers, withoutForgotten } from "./stale.js";
export { Eraser } from "./words.js";
