import { remembering, topicsOf } from "#core/text";

const topicsIn = remembering(topicsOf);

/** How much each text has to do with a query: 0 for nothing. A word that few of the texts use counts for more. */
export function relevanceTo(query: string, texts: readonly string[]): number[] {
  const wanted = new Set(topicsOf(query));
  if (wanted.size === 0) return texts.map(() => 0);
  const topics = texts.map(topicsIn);
  const users = new Map<string, number>();
  for (const own of topics)
    for (const topic of own) if (wanted.has(topic)) users.set(topic, (users.get(topic) ?? 0) + 1);
  const weight = (topic: string): number =>
    wanted.has(topic) ? Math.log(1 + texts.length / (users.get(topic) ?? 1)) : 0;
  // A long text meets more words by chance.
  return topics.map((own) => own.reduce((sum, topic) => sum + weight(topic), 0) / Math.log(own.length + 10));
}
