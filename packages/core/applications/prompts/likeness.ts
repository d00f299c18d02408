import { phrasesOf, tokensOf } from "./align.js";

/** What fewer sessions have in common may be one customer's. */
export const MIN_SESSIONS = 5;
/** Fewer recurring phrases in a row are everyday wording. */
const MIN_RUN = 4;
const OPENING = 8;
const ALIKE = 0.5;
const CLOSE = 0.8;

/**
 * Groups prompts that share most of their recurring text, and gives the first of each session. Text that few sessions
 * have is a value, and tells nothing.
 */
export function groupByLikeness<Each extends { system: string; session: string }>(samples: readonly Each[]): Each[][] {
  const read = samples.map((sample) => ({
    sample,
    session: sample.session,
    phrases: phrasesOf(tokensOf(sample.system)),
  }));
  const bySession = grouped(read, (a, b) => a.session === b.session);
  const counts = new Map<string, number>();
  for (const phrase of bySession.flatMap((turns) => [...new Set(turns.flatMap(({ phrases }) => phrases))]))
    counts.set(phrase, (counts.get(phrase) ?? 0) + 1);
  const all = read.map(({ sample, session, phrases }) => {
    const text = inRuns(phrases, (phrase) => (counts.get(phrase) ?? 0) >= MIN_SESSIONS);
    return { sample, session, text, opening: [...text].slice(0, OPENING).join("\n") };
  });
  const sessionsIn = (group: typeof all): Each[] =>
    grouped(group, (a, b) => a.session === b.session).map(([{ sample }]) => sample);

  const alike = grouped(
    all.filter(({ text }) => text.size > 0),
    (a, b) => likeness(a.text, b.text) > ALIKE,
  );
  const isEnough = (group: typeof all): boolean => sessionsIn(group).length >= MIN_SESSIONS;
  // Passages retrieved from a small library recur too, and can outweigh the prompt around them. So where many prompts
  // open alike and fit no group closely, all that open so are one.
  const loose = alike.flatMap((group) =>
    isEnough(group) ? group.filter(({ text }) => likeness(text, group[0].text) < CLOSE) : group,
  );
  const leftOver = grouped(loose, (a, b) => a.opening === b.opening);
  const openings = leftOver.filter(isEnough).map(([{ opening }]) => opening);
  return [
    ...alike.map((group) => group.filter(({ opening }) => !openings.includes(opening))),
    ...openings.map((opening) => all.filter((each) => each.opening === opening)),
  ]
    .filter(isEnough)
    .map(sessionsIn);
}

/** Each joins the first group whose first member it is like. */
export function grouped<Each>(all: readonly Each[], isLike: (a: Each, b: Each) => boolean): [Each, ...Each[]][] {
  const groups: [Each, ...Each[]][] = [];
  for (const each of all) {
    const group = groups.find(([first]) => isLike(each, first));
    if (group) group.push(each);
    else groups.push([each]);
  }
  return groups;
}

function likeness(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  return [...a].filter((phrase) => b.has(phrase)).length / Math.max(a.size, b.size);
}

function inRuns(phrases: readonly string[], recurs: (phrase: string) => boolean): Set<string> {
  const kept = new Set<string>();
  let run = 0;
  for (const [at, phrase] of phrases.entries()) {
    run = recurs(phrase) ? run + 1 : 0;
    if (run >= MIN_RUN) for (const each of phrases.slice(at + 1 - MIN_RUN, at + 1)) kept.add(each);
  }
  return kept;
}
