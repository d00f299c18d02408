import type { Frame } from "./frame.js";
import type { Headline } from "./headline.js";
import { tellsError, tellsFix, tellsStory } from "./labels.js";
import type { Marker } from "./marker.js";
import { isField, type Part } from "./parts.js";

/** The lines of one entry, found but not yet read. */
export interface Draft {
  headline: Headline;
  parts: Part[];
  marker: Marker | null;
  frame?: Frame;
  start: number;
  end: number;
}

/** Cuts where a label comes round again after an error and its fix have both been told. */
export function splitRounds(parts: readonly Part[]): Part[][] {
  const rounds: Part[][] = [[]];
  const seen = new Set<string>();
  let [hasProblem, hasFix] = [false, false];
  for (const part of parts) {
    const { label } = part;
    if (label?.exact && (tellsStory(label) || label.role === "date")) {
      if (hasProblem && hasFix && seen.has(label.role) && (!tellsFix(label) || label.role === [...seen][0])) {
        rounds.push([]);
        seen.clear();
        [hasProblem, hasFix] = [false, false];
      }
      hasProblem ||= tellsStory(label) && (!tellsFix(label) || label.role === "lesson");
      hasFix ||= tellsFix(label);
      seen.add(label.role);
    }
    rounds.at(-1)?.push(part);
  }
  return rounds;
}

export function hasErrorAndFix(parts: readonly Part[]): boolean {
  const labels = parts.filter(isField).map(({ label }) => label);
  return labels.some(tellsError) && labels.some(tellsFix);
}
