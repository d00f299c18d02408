import type { SkillState } from "#core/records";

/** Deals new cases to the smaller side. A case never changes sides, even if it is removed and comes back. */
export function extendSplit(split: SkillState["split"], keys: readonly string[]): SkillState["split"] {
  const [training, heldOut] = [[...split.training], [...split.heldOut]];
  const present = (side: readonly string[]): number => side.filter((key) => keys.includes(key)).length;
  for (const key of keys.filter((each) => !training.includes(each) && !heldOut.includes(each)).sort()) {
    (present(heldOut) <= present(training) ? heldOut : training).push(key);
  }
  return { training, heldOut };
}
