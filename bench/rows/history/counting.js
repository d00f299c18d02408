/**
 * Times one piece of work, and counts what it reads through a team's storage ports.
 * @param {import("#core/teams").Team} team
 * @param {(team: import("#core/teams").Team) => Promise<unknown>} work
 */
export async function counting(team, work) {
  const read = { calls: 0, kilobytes: 0 };
  /** @template T @param {Promise<T>} call @param {(result: T) => { length: number }[]} contentsOf */
  const note = async (call, contentsOf) => {
    const result = await call;
    read.calls++;
    for (const { length } of contentsOf(result)) read.kilobytes += length / 1000;
    return result;
  };
  const { records, blobs } = team;
  const counted = {
    ...team,
    records: {
      get: (key) => note(records.get(key), (record) => (record ? [record.body] : [])),
      query: (name, query) => note(records.query(name, query), ({ items }) => items.map(({ body }) => body)),
      transact: (writes) => records.transact(writes),
    },
    blobs: {
      get: (hash) => note(blobs.get(hash), (content) => [content]),
      has: (hash) => note(blobs.has(hash), () => []),
      put: (content) => blobs.put(content),
    },
  };
  const started = performance.now();
  await work(counted);
  return { ms: performance.now() - started, ...read };
}
