import { type ReactNode, useEffect, useId, useRef } from "react";
import type { Brief } from "#core/research";
import { useAnswer } from "../../api/queries.js";
import { Loaded } from "../../widgets/layout.js";
import { dayInWords } from "../../widgets/words.js";

export interface Cited {
  claim: Brief["claims"][number];
  /** The brief's words just before the citation. */
  lead: string;
}

/** The passages of one source that a brief rests on. The one nearest to the cited words comes first. */
export function Passages({ id, cited, onClose }: { id: string; cited: Cited; onClose(): void }): ReactNode {
  const { title, source, date } = cited.claim;
  const [dialog, heading] = [useRef<HTMLDialogElement>(null), useId()];
  useEffect(() => dialog.current?.showModal(), []);
  const said = new Set(cited.lead.toLowerCase().split(/\W+/));
  function likeness({ claim }: { claim: string }): number {
    const words = claim.toLowerCase().split(/\W+/);
    return words.filter((word) => said.has(word)).length / words.length;
  }
  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={onClose}>
      <div className="heading">
        <h2 id={heading}>{title}</h2>
        <button type="button" className="small" onClick={() => dialog.current?.close()}>
          Close
        </button>
      </div>
      <div className="passages">
        <p className="quiet">
          {/^https?:/.test(source) ? (
            <a href={source} target="_blank" rel="noreferrer">
              {source}
            </a>
          ) : (
            source
          )}
          , as it was read on {dayInWords(date)}
        </p>
        <Loaded from={useAnswer("listPassages", { params: { id }, query: { source } })}>
          {({ passages }) =>
            [...new Map(passages.map((each) => [each.quote, each])).values()]
              .sort((a, b) => likeness(b) - likeness(a))
              .map(({ before, quote, after }) => (
                <p key={quote} className="passage">
                  {before}
                  <mark>{quote}</mark>
                  {after}
                </p>
              ))
          }
        </Loaded>
      </div>
    </dialog>
  );
}
