import { oneLine, parseJson, shorten } from "#core/text";
import type { Step } from "#core/traces";
import { fieldLines, isRow, readTrace } from "#core/traces/readers";

/** An output that is longer is read a part at a time, like a trace, so that nothing is judged on its beginning alone. */
const LONGEST_WHOLE_OUTPUT = 40_000;
const PART_LENGTH = 6000;
const STEPS_LISTED = 200;
const HITS_SHOWN = 20;
const STEP_FIELDS = ["role", "tool", "step", "tool_name", "action", "message"];
const LIST_FIELDS = ["steps", "messages", "trace"];

/** A chain of steps, with the tools that a judge has over it. They read, and do nothing else. */
export class Chain {
  private constructor(private readonly steps: readonly string[]) {}

  /** Undefined for an output that is one plain text. */
  static of(output: string): Chain | undefined {
    const steps =
      readTrace(output)?.trace.steps.flatMap(textsOf) ??
      recordsIn(output)?.map(fieldLines) ??
      (output.length > LONGEST_WHOLE_OUTPUT ? [output] : undefined);
    return steps && new Chain(steps.flatMap((step) => step.match(new RegExp(`[^]{1,${PART_LENGTH}}`, "gu")) ?? ""));
  }

  /** All that a quote may come from. */
  get text(): string {
    return this.steps.join("\n");
  }

  outline(): { count: number; steps: string[] } {
    return {
      count: this.steps.length,
      steps: this.steps.slice(0, STEPS_LISTED).map((step, index) => `${index + 1}: ${shorten(oneLine(step), 80)}`),
    };
  }

  read(step: number): string {
    return this.steps[step - 1] ?? `There are steps 1 to ${this.steps.length}.`;
  }

  search(words: string): { step: number; around: string }[] {
    const hits = this.steps.flatMap((text, index) => {
      const at = text.toLowerCase().indexOf(words.toLowerCase());
      return at < 0 ? [] : { step: index + 1, around: text.slice(Math.max(0, at - 100), at + words.length + 100) };
    });
    return hits.slice(0, HITS_SHOWN);
  }
}

/** A log of steps in some shape of its own: a JSON list, bare or under a usual name, or one step a line. */
function recordsIn(output: string): object[] | undefined {
  if (!/^\s*[[{]/.test(output)) return undefined;
  const whole = parseJson(output) ?? output.trim().split("\n").map(parseJson).filter(Boolean);
  const list = Array.isArray(whole) ? whole : Object.entries(whole).find(([name]) => LIST_FIELDS.includes(name))?.[1];
  if (!Array.isArray(list) || !list.every(isRow)) return undefined;
  return list.filter((step) => STEP_FIELDS.some((field) => field in step)).length > 1 ? list : undefined;
}

/** A call's result is a step of its own, so that the outline shows how each call ended. */
function textsOf(step: Step): string[] {
  if (step.type !== "tool") return [`${step.type}: ${step.text}`];
  const { name, text, command, edits = [], outcome, result } = step;
  const call = [
    `tool ${command === undefined ? text : `${name}: ${command}`}`,
    ...edits.map(({ path, added }) => `added to ${path}: ${added}`),
  ].join("\n");
  return outcome === "unknown" ? [call] : [call, `result (${outcome}): ${result}`];
}
