import type { ReactNode } from "react";

export function AddCorrection(_: { skill?: string; look?: "primary" | "small" }): ReactNode {
  return null;
}

interface EditProps {
  correction: { id: string; error: string | null; fix: string | null };
  look?: "small" | "small primary" | "primary";
}

export function EditCorrection(_: EditProps): ReactNode {
  return null;
}
