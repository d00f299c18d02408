import { type ReactNode, useEffect, useRef, useSyncExternalStore } from "react";
import { type Session, useSession } from "../../api/queries.js";
import { announce } from "../../widgets/action.js";

interface Secret {
  of: "key" | "webhook";
  name: string;
  value: string;
  /** Who may see it. */
  owner: string;
  /** A newer one has been made, so this one stops working sooner or later. */
  isReplaced: boolean;
}

// There is no other copy, so these outlive the page and the session until the person is done with each.
let secrets: readonly Secret[] = [];
const listeners = new Set<() => void>();

function keep(next: readonly Secret[]): void {
  secrets = next;
  window.onbeforeunload = next.length > 0 ? (event) => event.preventDefault() : null;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

function ownerOf({ team, name }: Session): string {
  return `${team} ${name}`;
}

export function useSecrets(): { shown: Secret[]; show(of: Secret["of"], name: string, value: string): void } {
  const owner = ownerOf(useSession());
  return {
    shown: useSyncExternalStore(subscribe, () => secrets).filter((each) => each.owner === owner),
    show(of, name, value) {
      const earlier = secrets.map((each) => (each.name === name ? { ...each, isReplaced: true } : each));
      keep([{ of, name, value, owner, isReplaced: false }, ...earlier]);
    },
  };
}

export function ShownOnce({ of }: Pick<Secret, "of">): ReactNode {
  return useSecrets().shown.map((secret) => secret.of === of && <Shown key={secret.value} secret={secret} />);
}

function Shown({ secret: { name, value, isReplaced } }: { secret: Secret }): ReactNode {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => void field.current?.scrollIntoView({ block: "nearest" }), []);
  async function copy(): Promise<void> {
    field.current?.select();
    // There is no clipboard over plain http.
    const isCopied = await navigator.clipboard?.writeText(value).then(
      () => true,
      () => false,
    );
    announce(isCopied ? "Copied." : "It is selected. Copy it with your keyboard.");
  }
  return (
    <div className={`notice secret ${isReplaced ? "warn" : "good"}`}>
      <label>
        {isReplaced ? `${name}, before you replaced it.` : `${name}. It is shown only this once.`}
        <input ref={field} readOnly value={value} />
      </label>
      <div className="row">
        <button type="button" className="small" onClick={copy}>
          Copy
        </button>
        <button type="button" className="small" onClick={() => keep(secrets.filter((each) => each.value !== value))}>
          Done
        </button>
      </div>
    </div>
  );
}
