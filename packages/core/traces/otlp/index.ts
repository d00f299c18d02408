// Reads the spans of applications' tracing libraries into a trace. Nothing past this folder knows the library.

export { ChatMessage, Conversation, ToolDefinition } from "./conversation.js";
export { conversationOf } from "./conversation-of.js";
export { type Evaluation, evaluationsIn, refusedEvaluationsIn } from "./evaluations.js";
export { sessionKeyOf } from "./labels.js";
export { Part } from "./part.js";
export { partOf } from "./part-of.js";
export { withoutRepeatedCalls } from "./repeats.js";
export type { Attributes, Span } from "./span.js";
