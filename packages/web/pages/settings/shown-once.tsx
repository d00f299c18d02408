import { type ReactNode, useEffect, useRef } from "react";
import { announce } from "../../widgets/action.js";

export interface Secret {
  name: string;
  value: string;
}

export function ShownOnce({ secret: { name, value }, onDone }: { secret: Secret; onDone(): void }): ReactNode {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (value) field.current?.scrollIntoView({ block: "nearest" });
  }, [value]);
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
    <div className="notice good secret">
      <label>
        {name}. It is shown only this once.
        <input ref={field} readOnly value={value} />
      </label>
      <div className="row">
        <button type="button" className="small" onClick={copy}>
          Copy
        </button>
        <button type="button" className="small" onClick={onDone}>
          Done
        </button>
      </div>
    </div>
  );
}
