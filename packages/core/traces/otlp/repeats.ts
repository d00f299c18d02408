import { isDeepStrictEqual } from "node:util";
import { chatOf } from "./main-call.js";
import type { Part } from "./part.js";
import { Spans } from "./spans.js";

/**
 * Empties each call of a model whose messages a later one repeats, or an agent's run would grow with the square of its
 * steps. The conversation stays the same.
 */
export function withoutRepeatedCalls(parts: readonly Part[]): Part[] {
  const isCall = ({ kind, isPiece, input }: Part): boolean => kind === "model" && !isPiece && input.length > 0;
  const calls = parts.filter(isCall).sort((a, b) => a.start - b.start);
  if (calls.length < 2) return [...parts];
  const spans = new Spans(parts);
  const answered = calls.filter(({ output, isWhole }) => isWhole && output.length > 0);
  const latest = new Map(answered.map((call) => [chatOf(call, spans), call]));
  return parts.map((part) => {
    const later = isCall(part) && latest.get(chatOf(part, spans));
    const isRepeated =
      later && later.start > part.start && isDeepStrictEqual(part.input, later.input.slice(0, part.input.length));
    // The later one may be this span's log record, which need not name the tools.
    return isRepeated ? { ...part, input: [], output: [], tools: later.tools.length > 0 ? [] : part.tools } : part;
  });
}
