import type { Part } from "./part.js";

const DEEPEST_SPAN = 64;

/** A trace's spans, oldest first, each with what its log records add. */
export class Spans {
  readonly all: Part[];
  private readonly byId = new Map<string, Part>();

  constructor(parts: readonly Part[]) {
    const groups = new Map<string, Part[]>();
    for (const part of new Map(parts.map((each) => [each.key, each])).values()) {
      const group = groups.get(part.spanId) ?? [];
      groups.set(part.spanId, group);
      group.push(part);
    }
    this.all = [...groups.values()]
      .flatMap(joined)
      .sort((a, b) => a.start - b.start || a.end - b.end || (a.key < b.key ? -1 : 1));
    for (const span of this.all) if (!span.isLog) this.byId.set(span.spanId, span);
  }

  /** The span, and then those around it, as far as they are known. */
  lineOf(span: Part): Part[] {
    const line = [span];
    for (let up = this.byId.get(span.parentId); up && line.length < DEEPEST_SPAN; up = this.byId.get(up.parentId))
      line.push(up);
    return line;
  }

  isInTool(span: Part): boolean {
    return this.lineOf(span).some(({ kind }, place) => place > 0 && kind === "tool");
  }
}

/** A span with its log records. A span that is no call of a model may have those of several. */
function joined(group: readonly Part[]): Part[] {
  const span = group.find(({ isLog }) => !isLog);
  const calls = [...group.filter(({ isLog, isPiece }) => isLog && !isPiece), ...piecedTogether(group)];
  const [log, other] = calls;
  if (span?.kind !== "model" || !log || other)
    return [...(span ? [span] : []), ...calls.map((call) => ({ ...call, parentId: call.spanId }))];
  // An exporter's limits may have cut one and not the other.
  const [best, rest] = span.isWhole && span.input.length > 0 ? [span, log] : [log, span];
  const [input, output] = [best.input.length > 0 ? best : rest, best.output.length > 0 ? best : rest];
  return [
    {
      ...span,
      input: input.input,
      output: output.output,
      tools: best.tools.length > 0 ? best.tools : rest.tools,
      labels: span.labels ?? log.labels,
      isWhole: input.isWhole && output.isWhole,
    },
  ];
}

/** Pieces of the same instant stay in the order that they came in, which is all that tells it. */
function piecedTogether(group: readonly Part[]): Part[] {
  const calls: Part[] = [];
  for (const piece of group.filter(({ isPiece }) => isPiece).sort((a, b) => a.end - b.end)) {
    const call = calls.at(-1);
    if (!call || (call.output.length > 0 && piece.input.length > 0 && piece.end > call.end)) {
      calls.push({ ...piece, input: [...piece.input], output: [...piece.output] });
      continue;
    }
    call.input.push(...piece.input);
    call.output.push(...piece.output);
    call.end = piece.end;
    call.isWhole &&= piece.isWhole;
  }
  return calls;
}
