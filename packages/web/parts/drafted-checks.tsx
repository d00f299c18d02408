import type { ReactNode } from "react";
import type { DraftReport } from "#core/trials/drafting";
import { counted } from "../widgets/words.js";
import { describeAssertion } from "./assertion-fields.js";

interface Choosing {
  /** The names of the lines that are unticked. */
  without: readonly string[];
  onChange(without: string[]): void;
}

interface TicksProps {
  noun: string;
  lines: readonly (readonly [name: string, words: ReactNode])[];
  /** Without this it is a plain list. */
  choosing?: Choosing | undefined;
}

export function Ticks({ noun, lines, choosing }: TicksProps): ReactNode {
  if (lines.length === 0) return null;
  const names = lines.map(([name]) => name);
  const ticked = names.filter((name) => !choosing?.without.includes(name));
  const tick = (some: readonly string[], words: ReactNode): ReactNode =>
    choosing ? (
      <label className="tick">
        <input
          type="checkbox"
          checked={some.every((name) => ticked.includes(name))}
          onChange={({ target }) =>
            choosing.onChange([
              ...choosing.without.filter((name) => !some.includes(name)),
              ...(target.checked ? [] : some),
            ])
          }
        />
        <span>{words}</span>
      </label>
    ) : (
      words
    );
  const share = ticked.length < names.length ? `${ticked.length} of ` : "";
  return (
    <div className="ticks">
      <h3>{tick(names, share + counted(names.length, noun))}</h3>
      <ul className="plain">
        {lines.map(([name, words]) => (
          <li key={name}>{tick([name], words)}</li>
        ))}
      </ul>
    </div>
  );
}

export function DraftedChecks({ draft, choosing }: { draft: DraftReport; choosing?: Choosing | undefined }): ReactNode {
  const { assertions, cases, tried, notes } = draft;
  return (
    <>
      {notes.length > 0 && <p className="notice warn">{notes.join(" ")}</p>}
      <Ticks
        noun="check"
        choosing={choosing}
        lines={assertions.map(({ id, check, type, value, failed, fix, basis, source, failure, ...conditions }) => [
          id,
          <span key={id}>
            {check ?? id}{" "}
            <span className="quiet">
              {describeAssertion({ type, value })}
              {Object.entries(conditions).map(([name, each]) => (
                <code key={name}>{` ${name} ${JSON.stringify(each)}`}</code>
              ))}
              {failed !== null && ` · fails ${failed} of ${tried} cases now`}
            </span>
          </span>,
        ])}
      />
      <Ticks
        noun="case"
        choosing={choosing}
        lines={cases.map(({ prompt, origin, vars }, index) => [
          String(index + 1),
          <span key={prompt}>
            {prompt} {vars && <code>{JSON.stringify(vars)}</code>}{" "}
            {origin === "real" && <span className="quiet">A real request</span>}
          </span>,
        ])}
      />
    </>
  );
}
