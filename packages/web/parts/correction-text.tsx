import type { ReactNode } from "react";

export function CorrectionText({
  correction,
}: {
  correction: { error: string | null; fix: string | null; title?: string | null };
}): ReactNode {
  const { error, fix, title } = correction;
  return (
    <>
      <p className="written">{error ?? title}</p>
      {fix && <p className="written fix">{fix}</p>}
    </>
  );
}
