import type { ReactNode } from "react";

type Words = { error: string | null; fix: string | null; title?: string | null };

export function CorrectionText({ correction: { error, fix, title } }: { correction: Words }): ReactNode {
  return (
    <>
      <p className="written">{error ?? title}</p>
      {fix && <p className="written fix">{fix}</p>}
    </>
  );
}
