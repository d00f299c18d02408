// Reads the spans of applications' tracing libraries into a trace. Nothing past this folder knows the library.

export { ChatMessage, Conversation, ToolDefinition } from "./conversation.js";
export type { Attributes, Span } from "./span.js";
