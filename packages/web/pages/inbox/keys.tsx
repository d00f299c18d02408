import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";

export type Command = "next" | "previous" | "select" | "approve" | "reject" | "undo";

const KEYS: readonly { keys: readonly string[]; command: Command | "help"; does: string }[] = [
  { keys: ["j", "ArrowDown"], command: "next", does: "Open the next one" },
  { keys: ["k", "ArrowUp"], command: "previous", does: "Open the one before" },
  { keys: ["x"], command: "select", does: "Select it, or unselect it" },
  { keys: ["a"], command: "approve", does: "Approve it, or those selected" },
  { keys: ["r"], command: "reject", does: "Reject it, or those selected" },
  { keys: ["u", "z"], command: "undo", does: "Undo the last decision" },
  { keys: ["?"], command: "help", does: "Show or hide these keys" },
];
const SIGNS: Readonly<Record<string, string>> = { ArrowDown: "↓", ArrowUp: "↑" };
const OFF_STORED_AS = "darwin-keys-off";
const TAKES_KEYS = 'textarea, select, dialog, input:not([type="checkbox"])';

/** Listens for the inbox's keys, and lists them. Speech input types letters, so they can be turned off. */
export function Keys({ onCommand }: { onCommand(command: Command): void }): ReactNode {
  const help = useRef<HTMLDetailsElement>(null);
  const [isOn, setOn] = useState(localStorage.getItem(OFF_STORED_AS) === null);
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const { key, target, ctrlKey, metaKey, altKey, repeat } = event;
    const { command } = KEYS.find(({ keys }) => keys.includes(key)) ?? {};
    if (!isOn || !command || ctrlKey || metaKey || altKey || !(target instanceof Element)) return;
    // Outside the list the arrows scroll.
    if (target.closest(TAKES_KEYS) || (key in SIGNS && !target.closest(".inbox-list"))) return;
    event.preventDefault();
    // A key that is held down must not decide on things that nobody has seen.
    if (repeat && command !== "next" && command !== "previous") return;
    if (command !== "help") onCommand(command);
    else if (help.current?.toggleAttribute("open")) help.current.querySelector("summary")?.focus();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event);
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  }, []);
  return (
    <details className="keys" ref={help}>
      <summary aria-keyshortcuts="?">Keyboard</summary>
      <div className="card">
        <dl>
          {KEYS.map(({ keys, does }) => (
            <div key={does}>
              <dt>
                {keys.map((key) => (
                  <kbd key={key}>{SIGNS[key] ?? key}</kbd>
                ))}
              </dt>
              <dd>{does}</dd>
            </div>
          ))}
        </dl>
        <label className="tick">
          <input
            type="checkbox"
            checked={isOn}
            onChange={({ target: { checked } }) => {
              if (checked) localStorage.removeItem(OFF_STORED_AS);
              else localStorage.setItem(OFF_STORED_AS, "yes");
              setOn(checked);
            }}
          />
          Use these keys
        </label>
      </div>
    </details>
  );
}
