import type { Correction } from "#core/records";
import { stem, topicsOf } from "#core/text";

/** A term vector: each stem's weight, summed over the entries about one failure. */
export type Topics = Readonly<Record<string, number>>;

/** The cosine above which an entry and a rule's earlier entries are about the same failure. */
const SAME_FAILURE = 0.36;
const CLOSE_REPEAT = 0.45;
const KEPT_TOPICS = 24;
const LOOKED_UP_TOPICS = 4;
/** Only the latest rules on a word are compared, which keeps a long log linear. */
const RULES_A_TOPIC = 20;
const READ_CHARACTERS = 600;
/** Every failure has these. */
const GENERIC = new Set(
  `error fail failed failure cause because issue problem fix run ran running command instead rather after while still
  repeated repeatedly again check verify ensure return returned report reported result existing first new`
    .split(/\s+/)
    .map(stem),
);

/** A title counts twice, as the writer's own name for the failure. A short one only names the tool, which says little. */
export function topicsIn({ title, error, fix }: Pick<Correction, "title" | "error" | "fix">): Topics {
  const counts = new Map<string, number>();
  const tool = topicsOf(title ?? "").length < 3 ? topicsOf(title ?? "") : [];
  for (const text of [title, title, error, fix]) {
    for (const topic of topicsOf((text ?? "").slice(0, READ_CHARACTERS)))
      if (!GENERIC.has(topic)) counts.set(topic, tool.includes(topic) ? 1 : (counts.get(topic) ?? 0) + 1);
  }
  const kept = Object.entries(strongest([...counts]));
  const length = Math.hypot(...kept.map(([, count]) => count));
  return strongest(kept.map(([topic, count]) => [topic, count / length]));
}

export function together(a: Topics, b: Topics): Topics {
  const topics = new Set([...Object.keys(a), ...Object.keys(b)]);
  return strongest([...topics].map((topic) => [topic, weightIn(a, topic) + weightIn(b, topic)]));
}

/** The cosine: from 0, no word in common, to 1. */
export function likeness(a: Topics, b: Topics): number {
  const shared = Object.entries(a).reduce((sum, [topic, weight]) => sum + weight * weightIn(b, topic), 0);
  return shared && shared / Math.hypot(...Object.values(a)) / Math.hypot(...Object.values(b));
}

/** Takes the sum of two entries' vectors. Each has a length of one, so the length of the sum gives their cosine. */
export function isCloseRepeat(topics: Topics): boolean {
  return Math.hypot(...Object.values(topics)) ** 2 / 2 - 1 >= CLOSE_REPEAT;
}

function weightIn(topics: Topics, topic: string): number {
  return Object.hasOwn(topics, topic) ? (topics[topic] ?? 0) : 0;
}

function strongest(weights: [string, number][]): Topics {
  const kept = weights.sort((a, b) => b[1] - a[1]).slice(0, KEPT_TOPICS);
  return Object.fromEntries(kept.map(([topic, weight]) => [topic, Math.round(weight * 100) / 100]));
}

/** Finds the rule whose failure an entry repeats. */
export class FailureIndex {
  private readonly topics = new Map<string, Topics>();
  private readonly rulesOn = new Map<string, string[]>();

  set(id: string, topics: Topics): void {
    const main = Object.keys(topics).slice(0, LOOKED_UP_TOPICS);
    if (main.length > 0) this.topics.set(id, topics);
    for (const topic of main) {
      const others = (this.rulesOn.get(topic) ?? []).filter((each) => each !== id);
      this.rulesOn.set(topic, [...others, id].slice(-RULES_A_TOPIC));
    }
  }

  find(topics: Topics): string | undefined {
    const main = Object.keys(topics).slice(0, 2 * LOOKED_UP_TOPICS);
    let best = { id: undefined as string | undefined, score: SAME_FAILURE };
    for (const id of new Set(main.flatMap((topic) => this.rulesOn.get(topic) ?? []))) {
      const known = this.topics.get(id) ?? {};
      const score = likeness(topics, known);
      // Two short texts are half alike by a single word.
      if (score > best.score && Object.keys(topics).filter((topic) => Object.hasOwn(known, topic)).length > 1)
        best = { id, score };
    }
    return best.id;
  }
}
