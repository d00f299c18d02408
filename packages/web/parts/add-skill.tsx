import type { ReactNode } from "react";

export function AddSkill(_: { look?: "primary" | "small" }): ReactNode {
  return null;
}
