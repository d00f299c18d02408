import { keptStart } from "#core/traces";
import { stringOf } from "#core/traces/readers";
import { type Attributes, eventsOf, type Span } from "./span.js";

const SCORE = "gen_ai.evaluation.score.value";
const LONGEST_COMMENT = 10_000;
const LONGEST_NAME = 300;

export interface Evaluation {
  trace: string;
  score: number;
  comment: string | null;
  name: string | null;
}

/** The `gen_ai.evaluation.result` events that count as feedback, masked. */
export function evaluationsIn(span: Span): Evaluation[] {
  const masked = (value: unknown, limit: number): string | null => keptStart(stringOf(value) ?? "", limit) || null;
  return resultsIn(span)
    .filter((result) => faultOf(result, span) === undefined)
    .map((result) => ({
      trace: span.traceId,
      score: Number(result[SCORE]),
      comment: masked(result["gen_ai.evaluation.explanation"], LONGEST_COMMENT),
      name: masked(result["gen_ai.evaluation.name"], LONGEST_NAME),
    }));
}

/** Why each of the others does not count, for the sender to be told. */
export function refusedEvaluationsIn(span: Span): string[] {
  return resultsIn(span).flatMap((result) => faultOf(result, span) ?? []);
}

function resultsIn(span: Span): Attributes[] {
  return eventsOf(span).flatMap(({ name, attributes }) => (name === "gen_ai.evaluation.result" ? [attributes] : []));
}

/** The convention fixes neither a scale nor what a label means, so nothing is converted. */
function faultOf(result: Attributes, { traceId }: Span): string | undefined {
  const score = result[SCORE];
  if (result["error.type"] !== undefined) return "An evaluation that ended in an error is not counted.";
  if (traceId === "")
    return "An evaluation needs the id of its trace. Emit it in the context of the span that it rates.";
  if (typeof score === "number" && score >= 0 && score <= 1) return undefined;
  return `An evaluation needs ${SCORE}, a number from 0 (bad) to 1 (good). A label or another scale is not converted.`;
}
