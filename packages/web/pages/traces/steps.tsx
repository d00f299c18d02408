import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import type { TraceReport } from "#core/jobs/report";
import { Empty } from "../../widgets/layout.js";
import { counted } from "../../widgets/words.js";
import { StepItem } from "./step.js";

/** Thousands of steps take seconds to draw, so only those near the open one are drawn until more are asked for. */
const AROUND = 100;
const MORE = 500;
const KEYS = new Map([
  ["j", 1],
  ["k", -1],
]);

/** `wanted` may name a `rule` or a `check`, and with `at`, the time of one of its failures. `at` alone names any step. */
export function Steps({ trace, wanted }: { trace: TraceReport; wanted: URLSearchParams }): ReactNode {
  const { steps, summary } = trace;
  const failures = useMemo(() => steps.flatMap(({ marks }, index) => (marks ? index : [])), [steps]);
  const [asked] = useState(() => askedFor(trace, wanted));
  // It is an object so that going to the same step again scrolls to it again.
  const [open, setOpen] = useState({ step: asked ?? failures[0] });
  const [[from, to], setRange] = useState(around(open.step ?? 0));
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => {
    const item = list.current?.querySelector<HTMLElement>(`[value="${(open.step ?? -1) + 1}"]`);
    item?.scrollIntoView({ block: "start" });
    item?.focus({ preventScroll: true });
  }, [open]);

  const place = failures.indexOf(open.step ?? -1);
  const move = (by: number): void => {
    const step = failures.at((place < 0 ? Math.min(by, 0) : place + by) % failures.length) ?? 0;
    if (step < from || step >= to) setRange(around(step));
    setOpen({ step });
  };
  if (steps.length === 0) return <Empty>It has no steps.</Empty>;
  return (
    <section
      className="card steps"
      aria-label="Steps"
      onKeyDown={({ key, ctrlKey, metaKey, altKey }) => {
        const by = KEYS.get(key);
        if (by && failures.length > 0 && !(ctrlKey || metaKey || altKey)) move(by);
      }}
    >
      <div className="heading">
        <p>
          <b>{summary}</b>
          {wanted.has("rule") && asked === undefined && (
            <span className="quiet">That rule's check does not fail here.</span>
          )}
        </p>
        {failures.length > 0 && (
          <div className="row">
            <span className="quiet" role="status">
              {place < 0
                ? `${failures.length.toLocaleString()} marked`
                : `${place + 1} of ${failures.length.toLocaleString()}`}
            </span>
            {failures.length > 1 && (
              <button type="button" className="small" onClick={() => move(-1)}>
                Previous (k)
              </button>
            )}
            <button type="button" className="small" onClick={() => move(1)}>
              {failures.length > 1 ? "Next (j)" : "Go to it"}
            </button>
          </div>
        )}
      </div>
      {from > 0 && (
        <button type="button" className="more" onClick={() => setRange([Math.max(0, from - MORE), to])}>
          Show {counted(Math.min(from, MORE), "earlier step")}
        </button>
      )}
      <ol ref={list}>
        {steps.slice(from, to).map((step, offset) => {
          const index = from + offset;
          return <StepItem key={index} trace={trace} step={step} number={index + 1} isOpen={index === open.step} />;
        })}
      </ol>
      {to < steps.length && (
        <button type="button" className="more" onClick={() => setRange([from, to + MORE])}>
          Show {counted(Math.min(steps.length - to, MORE), "later step")}
        </button>
      )}
    </section>
  );
}

function around(step: number): [from: number, to: number] {
  return [Math.max(0, step - AROUND), step + AROUND];
}

function askedFor({ steps, checks }: TraceReport, wanted: URLSearchParams): number | undefined {
  const [rule, check, at] = ["rule", "check", "at"].map((name) => wanted.get(name));
  if (at && !rule && !check) {
    const index = steps.findLastIndex((step) => step.at === at && step.type !== "context");
    return index < 0 ? undefined : index;
  }
  const ids = checks.filter((each) => (rule && each.rule === rule) || each.id === check).map(({ id }) => id);
  const found = steps.flatMap((step, index) =>
    (step.marks ?? [])
      .filter((mark) => ids.includes(mark.check))
      .map(({ stop }) => ({ index, times: [step.at, stop?.at] })),
  );
  return (found.find(({ times }) => at && times.includes(at)) ?? found[0])?.index;
}
