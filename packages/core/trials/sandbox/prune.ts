import type { Decision } from "#core/records";
import { FALSE_PROMOTION_RATE, judgeCandidate, judgeEarly, type PairedCase } from "./significance.js";

/** Two won cases and none lost. A part that shows this much on one sample is worth the other samples. */
const PROMISING = 1 / 4;

export interface Pruning<Version> {
  /** What the edit has to beat, and its share of the false promotion rate. */
  base: Version;
  alpha: number;
  samples: number;
  /** Each part of an edit by name, with the edit less that part. */
  partsOf(edit: Version): { name: string; without: Version }[];
  pair(current: Version, candidate: Version, samples: number): Promise<PairedCase[]>;
}

interface Pruned<Version> {
  edit: Version;
  /** The samples that it passed the gate on. Null if it is the edit that came in. */
  samples: number | null;
  /** Parts that were not shown to be needed, though the edit doesn't pass the gate without them. */
  doubtful: string[];
}

/**
 * Cuts an edit that has passed the gate down to the parts that its gain needs. A part stays if the edit beats itself
 * without that part. Otherwise it goes, if the rest passes the gate.
 */
export async function prune<Version>(whole: Version, pruning: Pruning<Version>): Promise<Pruned<Version>> {
  // If the gain is real, all parts but one may be idle, and they share the chance of staying.
  const share = FALSE_PROMOTION_RATE / Math.max(1, pruning.partsOf(whole).length - 1);
  const tried = new Set<string>();
  let pruned: Pruned<Version> = { edit: whole, samples: null, doubtful: [] };
  for (let isCut = true; isCut; ) {
    isCut = false;
    const parts = pruning.partsOf(pruned.edit);
    // The newest goes first, so that of two which do the same the older stays. After a cut, all are tried again.
    const inTurn = parts.toReversed().sort((a, b) => Number(tried.has(a.name)) - Number(tried.has(b.name)));
    for (const { name, without } of parts.length > 1 ? inTurn : []) {
      tried.add(name);
      const outcome = await tryWithout(pruning, pruned.edit, without, share);
      if (outcome === "doubtful") pruned.doubtful.push(name);
      if (typeof outcome === "string") continue;
      pruned = { edit: without, samples: outcome.samples, doubtful: [] };
      isCut = true;
      break;
    }
  }
  return pruned;
}

async function tryWithout<Version>(
  { base, alpha, samples, pair }: Pruning<Version>,
  edit: Version,
  rest: Version,
  share: number,
): Promise<"needed" | "doubtful" | { samples: number }> {
  const first = { part: await pair(rest, edit, 1), rest: await pair(base, rest, 1) };
  // Winning every case is all that a part can show, however many parts there are.
  const cleanSweep = 2 ** -first.part.length;
  const level = Math.max(share, cleanSweep <= FALSE_PROMOTION_RATE ? cleanSweep : 0);
  const spent = { part: 0, rest: 0 };
  if (samples > 1) {
    const early = { part: judgeEarly(first.part, level), rest: judgeEarly(first.rest, alpha) };
    if (isWin(early.part)) return "needed";
    if (isWin(early.rest) && judgeCandidate(first.part, level).p > PROMISING) return { samples: 1 };
    for (const look of ["part", "rest"] as const) spent[look] = "spent" in early[look] ? early[look].spent : 0;
  }
  if (isWin(judgeCandidate(await pair(rest, edit, samples), level, spent.part))) return "needed";
  return isWin(judgeCandidate(await pair(base, rest, samples), alpha, spent.rest)) ? { samples } : "doubtful";
}

function isWin(look: Decision | { spent: number }): boolean {
  return "finding" in look && look.finding === "better";
}
