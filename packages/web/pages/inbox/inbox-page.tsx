import { type ReactNode, useEffect, useRef, useState } from "react";
import { Link, useSearchParams } from "react-router";
import type { InboxItem } from "#core/jobs/decide";
import { useAnswer, useMay, useSession } from "../../api/queries.js";
import { announce } from "../../widgets/action.js";
import { Empty, Loaded, Page } from "../../widgets/layout.js";
import { counted } from "../../widgets/words.js";
import { decisionOn, type Filled } from "./answers.js";
import { Bulk } from "./bulk.js";
import { Detail } from "./detail.js";
import { type Decision, hold, sendHeld, undo, useHeld } from "./held.js";
import { HeldBar, Outcomes } from "./held-bar.js";
import { type Command, Keys } from "./keys.js";
import { Recent } from "./recent.js";

export function InboxPage(): ReactNode {
  const about = useMay("addDecisions")
    ? "What Darwin won't do without a person. You can undo each decision for a few seconds."
    : "Deciding on these takes a key with the role approver.";
  useEffect(() => () => void sendHeld(), []);
  return (
    <Page title="Inbox" about={about}>
      <Outcomes />
      <Loaded from={useAnswer("getInbox")}>{({ items }) => <Inbox all={items} />}</Loaded>
    </Page>
  );
}

function Inbox({ all }: { all: readonly InboxItem[] }): ReactNode {
  const { team } = useSession();
  const mayDecide = useMay("addDecisions");
  const [wanted, setWanted] = useItemInAddress();
  const [selection, setSelection] = useState<readonly string[]>([]);
  const [filled, setFilled] = useState<Readonly<Record<string, Filled>>>({});
  const decided = useHeld().batches.flatMap(({ decisions }) => decisions.map(({ key }) => key));
  const items = all.filter(({ key }) => !decided.includes(key));
  const selected = items.filter(({ key }) => selection.includes(key));
  const named =
    items.find(({ key }) => key === wanted) ?? items.find(({ key }) => key.split(" ").includes(wanted ?? ""));
  const current = named ?? items[0];
  const focusSoon = useFocusOnOpen(current?.key);

  function open(key: string | undefined): void {
    setWanted(key ?? null);
    focusSoon(key);
  }

  function decide(decisions: Decision[], reason: string | undefined): void {
    hold(team, decisions, reason);
    const isLeft = ({ key }: { key: string }): boolean => !decisions.some((each) => each.key === key);
    setSelection(selection.filter((key) => isLeft({ key })));
    open((items.slice(current && items.indexOf(current)).find(isLeft) ?? items.findLast(isLeft))?.key);
  }

  function choose(item: InboxItem, name: string): void {
    const decision = decisionOn(item, name, filled[item.key]);
    if (typeof decision === "string") announce(decision);
    else decide([decision], filled[item.key]?.reason?.trim() || undefined);
  }

  function takeBack(id?: number): void {
    const back = undo(id)?.decisions.find(({ key }) => all.some((item) => item.key === key));
    if (back) open(back.key);
  }

  function toggle(key: string): void {
    setSelection(selection.includes(key) ? selection.filter((each) => each !== key) : [...selection, key]);
  }

  function obey(command: Command): void {
    if (command === "undo") takeBack();
    else if (current === undefined) return;
    else if (command === "next" || command === "previous")
      open((items[items.indexOf(current) + (command === "next" ? 1 : -1)] ?? current).key);
    else if (!mayDecide) return;
    else if (command === "select") toggle(current.key);
    else if (selected.length > 0) document.querySelector<HTMLElement>(`[data-bulk="${command}"] button`)?.click();
    // In a narrow window the list is shown alone, and nothing is decided unseen.
    else if (document.querySelector(".inbox-item")?.checkVisibility()) choose(current, command);
    else open(current.key);
  }

  return (
    <>
      {wanted !== null && !all.some(({ key }) => key === wanted) && !named && (
        <p className="notice">That no longer waits for a decision.</p>
      )}
      {current === undefined ? (
        <div className="card">
          <Empty>Nothing needs you. Proposed rules, drafted checks and risky edits will come here.</Empty>
        </div>
      ) : (
        <div className="inbox" data-shows={named ? "item" : "list"}>
          <section className="inbox-list" aria-label="What waits">
            <div className="row">
              <div className="tick">
                {mayDecide && (
                  <input
                    type="checkbox"
                    aria-label="Select all"
                    checked={selected.length === items.length}
                    onChange={({ target }) => setSelection(target.checked ? items.map(({ key }) => key) : [])}
                  />
                )}
                <span role="status">
                  {selected.length > 0 ? `${selected.length} selected` : counted(items.length, "item")}
                </span>
              </div>
              {selected.length > 0 &&
                (["approve", "reject"] as const).map((answer) => (
                  <Bulk key={answer} answer={answer} items={selected} filled={filled} onDecide={decide} />
                ))}
            </div>
            <ul>
              {items.map(({ key, title, skill, subject }) => (
                <li key={key}>
                  {mayDecide && (
                    <input
                      type="checkbox"
                      aria-label={`Select: ${subject}`}
                      checked={selection.includes(key)}
                      onChange={() => toggle(key)}
                    />
                  )}
                  <Link
                    to={`?${new URLSearchParams({ item: key })}`}
                    aria-current={key === current.key}
                    onClick={() => focusSoon(key)}
                  >
                    <span className="quiet">{[title, skill ?? []].flat().join(" · ")}</span>{" "}
                    <span className="subject">{subject}</span>
                  </Link>
                </li>
              ))}
            </ul>
          </section>
          <Detail
            key={current.key}
            item={current}
            filled={filled[current.key] ?? {}}
            onFill={(more) => setFilled({ ...filled, [current.key]: { ...filled[current.key], ...more } })}
            onChoose={(name) => choose(current, name)}
          />
        </div>
      )}
      <Keys onCommand={obey} />
      <Recent hidden={decided} onDecide={(decision) => hold(team, [decision], undefined)} />
      <HeldBar onUndo={takeBack} />
    </>
  );
}

/** The address changes a moment late, and a key that is pressed meanwhile must not decide on the item before. */
function useItemInAddress(): [string | null, (item: string | null) => void] {
  const [parameters, setParameters] = useSearchParams();
  const [ahead, setAhead] = useState<{ item: string | null; of: URLSearchParams }>();
  function set(item: string | null): void {
    setAhead({ item, of: parameters });
    setParameters(item === null ? {} : { item }, { replace: true });
  }
  return [ahead?.of === parameters ? ahead.item : parameters.get("item"), set];
}

/** Gives a function that moves the focus to an item once it is open. A screen reader then reads it out. */
function useFocusOnOpen(current: string | undefined): (key: string | undefined) => void {
  const wanted = useRef<{ key: string | undefined }>(null);
  useEffect(() => {
    if (wanted.current === null || wanted.current.key !== current) return;
    wanted.current = null;
    if ((document.querySelector(".inbox-item")?.getBoundingClientRect().top ?? 0) < 0) window.scrollTo(0, 0);
    // On a phone the list is hidden while an item is open.
    const places = ['.inbox-list [aria-current="true"]', ".inbox-item h2", "main"];
    places
      .map((place) => document.querySelector<HTMLElement>(place))
      .find((element) => element?.checkVisibility())
      ?.focus();
  });
  return (key) => {
    wanted.current = { key };
  };
}
