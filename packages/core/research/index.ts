// The sources, notes and claims of one question, and the brief that is written from them.

export { Brief, Findings, writeBrief } from "./brief.js";
export { ResearchContext, spentOn, whyNoModel } from "./context.js";
export { disagreements, type Pair, plainDisagreements } from "./disagreements.js";
export { follow } from "./follow.js";
export { interleave, Notebook } from "./notebook.js";
export { asData, DATA_WARNING, freshQueries, keywordsOf, type Line, linesOf } from "./replies.js";
export { findResearch, Inquiry, inquiriesOf, inquiryKey, OTHER_SIDE, Research, researches, Where } from "./research.js";
export { GivenDocuments, sourcesAt } from "./sources.js";
export { handOverWritingSkill, writingInstructions } from "./writing-skill.js";
