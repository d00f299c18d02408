// Finds the entries of a Markdown log, in the many shapes that people give ERRORS.md and LEARNINGS.md.

export { markersIn, withoutConflicts } from "./conflicts.js";
export { RULES_HEADING } from "./frame.js";
export { takeLeadingDate } from "./headline.js";
export { isIncident, occurrencesOf } from "./incident.js";
export { tellsError, tellsFix } from "./labels.js";
export { type Row, readRows } from "./loose-tables.js";
export { MARKER, type Marker, readMarker, readTags, refuseNewerMarkers, writeMarker, writeTag } from "./marker.js";
export { errorAndFix, lessonOf } from "./meaning.js";
export { memoryType } from "./memory-file.js";
export { type Note, readNotes } from "./notes.js";
export { isObsolete, retiredBlocks, takeRetirement } from "./obsolete.js";
export { asRead } from "./outline.js";
export { saysNothing } from "./phrases.js";
export { cellsOf } from "./rows.js";
