import type { ReactNode } from "react";

interface RuleProps {
  rule: { id: string; text: string };
  look?: "small" | "small primary" | "primary";
}

export function RewordRule(_: RuleProps): ReactNode {
  return null;
}

export function AddCheck(_: RuleProps & { skills: readonly string[] }): ReactNode {
  return null;
}
