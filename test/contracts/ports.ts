import { describe, expect, test } from "vitest";
import { ConflictError, sha256 } from "#core/base";

// What every adapter of a port must do. Each function takes a factory that makes a fresh, empty adapter.

const put = (id, body = "x", expected = "absent", collection = "correction") => ({
  collection,
  id,
  body,
  expect: expected,
});

/** `open()` gives a function from a team's name to its Records, all on one store. */
export function recordsContract(open) {
  describe("Records", () => {
    const key = { collection: "correction", id: "a" };
    const fresh = async () => (await open())("one");

    async function allIds(records, query) {
      const ids = [];
      let cursor: string | undefined;
      do {
        const page = await records.query("correction", { ...query, cursor });
        expect(page.items.length).toBeLessThanOrEqual(query.limit);
        ids.push(...page.items.map(({ id }) => id));
        cursor = page.cursor;
      } while (cursor !== undefined);
      return ids;
    }

    test("gives back what was put, with a version that rises", async () => {
      const records = await fresh();
      expect(await records.get(key)).toBeUndefined();
      await records.transact([put("a", '{"é":"🌱\'"}')]);
      expect(await records.get(key)).toEqual({ id: "a", version: 1, body: '{"é":"🌱\'"}' });
      await records.transact([put("a", "y", 1)]);
      await records.transact([put("a", "z", "any")]);
      expect(await records.get(key)).toEqual({ id: "a", version: 3, body: "z" });
      await records.transact([put("a", null, 3)]);
      expect(await records.get(key)).toBeUndefined();
    });

    test.each([
      ["absence", put("a", "y", "absent")],
      ["version", put("a", "y", 2)],
      ["version on a delete", put("a", null, 2)],
      ["version of a missing record", put("c", "y", 1)],
    ])("a wrong expectation of %s is a conflict, and nothing is written", async (_, wrong) => {
      const records = await fresh();
      await records.transact([put("a")]);
      await expect(records.transact([put("b"), wrong])).rejects.toBeInstanceOf(ConflictError);
      expect((await records.query("correction", { limit: 9 })).items).toEqual([{ id: "a", version: 1, body: "x" }]);
    });

    test("of writers that race, exactly one wins", async () => {
      const records = await fresh();
      const results = await Promise.allSettled(["1", "2", "3", "4"].map((body) => records.transact([put("a", body)])));
      expect(results.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
    });

    test("pages through a range in either direction, by byte order", async () => {
      const records = await fresh();
      const ids = ["B", "a", "a#1", "b", "c", "é"];
      await records.transact([...ids.toReversed().map((id) => put(id)), put("other", "x", "absent", "trial")]);
      expect(await allIds(records, { limit: 2 })).toEqual(ids);
      expect(await allIds(records, { limit: 4, descending: true })).toEqual(ids.toReversed());
      expect(await allIds(records, { limit: 1, from: "b" })).toEqual(["b", "c", "é"]);
      expect(await allIds(records, { limit: 2, from: "b", descending: true })).toEqual(["é", "c", "b"]);
      const { items } = await records.query("correction", { limit: 9, cursor: "bb" });
      expect(items.map(({ id }) => id)).toEqual(["c", "é"]);
    });

    test("pages through more than a megabyte", async () => {
      const records = await fresh();
      const ids = ["a", "b", "c", "d", "e"];
      await records.transact(ids.map((id) => put(id, "x".repeat(380_000))));
      expect(await allIds(records, { limit: 9, from: "" })).toEqual(ids);
    });

    test("takes an empty transaction, a delete of nothing, and a look for an id that can't be stored", async () => {
      const records = await fresh();
      await records.transact([]);
      await records.transact([put("a", null, "any")]);
      for (const id of ["a", "", "x".repeat(2000)]) expect(await records.get({ ...key, id })).toBeUndefined();
    });

    test("keeps teams apart, whatever they are called", async () => {
      const forTeam = await open();
      await forTeam("one#x").transact([put("a")]);
      expect(await forTeam("two").get(key)).toBeUndefined();
      expect(await forTeam("one").get({ collection: "x#correction", id: "a" })).toBeUndefined();
      expect((await forTeam("one").query("correction", { limit: 9 })).items).toEqual([]);
    });

    test.each([
      ["101 writes", Array.from({ length: 101 }, (_, i) => put(`k${i}`))],
      ["one record twice", [put("a"), put("a", "y", "any")]],
      ["over 4 MB", Array.from({ length: 12 }, (_, i) => put(`k${i}`, "x".repeat(350_000)))],
      ["an empty id", [put("")]],
      ["an id of 1,025 bytes", [put("x".repeat(1025))]],
      ["a record of 400 KB", [put("a", "x".repeat(400_000))]],
    ])("refuses a transaction with %s", async (_, writes) => {
      await expect((await fresh()).transact(writes)).rejects.toBeInstanceOf(RangeError);
    });
  });
}

/** `open()` gives a function from a team's name to its Blobs, all on one store. */
export function blobsContract(open) {
  describe("Blobs", () => {
    test.each([[Buffer.alloc(0)], [Buffer.from([0, 255, 13, 10])]])(
      "names content by its hash, and gives it back exactly",
      async (content) => {
        const blobs = (await open())("one");
        const hash = sha256(content);
        expect(await blobs.has(hash)).toBe(false);
        expect(await Promise.all([blobs.put(content), blobs.put(content)])).toEqual([hash, hash]);
        expect([await blobs.has(hash), Buffer.from(await blobs.get(hash))]).toEqual([true, content]);
      },
    );

    test("lists a team's hashes in order, and erases them and no other team's", async () => {
      const forTeam = await open();
      const [blobs, neighbour] = [forTeam("one"), forTeam("one-2")];
      const hashes = (await Promise.all([..."abcd"].map((text) => blobs.put(Buffer.from(text))))).sort();
      const kept = await neighbour.put(Buffer.from("a"));
      expect([await blobs.list(undefined), await blobs.list(hashes[1]), await blobs.list(hashes[3])]).toEqual([
        hashes,
        hashes.slice(2),
        [],
      ]);
      while (await blobs.eraseSome());
      expect([await blobs.list(undefined), await neighbour.list(undefined)]).toEqual([[], [kept]]);
    });

    test("a blob that is set aside is hidden, can still be read, and comes back when it is put again", async () => {
      const forTeam = await open();
      const [blobs, neighbour, content] = [forTeam("aside"), forTeam("aside-2"), Buffer.from("a")];
      const [hash] = [await blobs.put(content), await neighbour.put(content)];
      for (const each of [hash, hash, sha256("never put")]) await blobs.setAside(each);
      expect([await blobs.has(hash), await blobs.list(undefined), await blobs.listSetAside()]).toEqual([
        false,
        [],
        [hash],
      ]);
      expect(Buffer.from(await blobs.get(hash))).toEqual(content);
      expect([await neighbour.has(hash), await neighbour.listSetAside()]).toEqual([true, []]);

      await blobs.put(content);
      await blobs.destroySetAside(hash);
      expect([await blobs.list(undefined), await blobs.listSetAside()]).toEqual([[hash], []]);

      await blobs.setAside(hash);
      while (await blobs.eraseSome());
      await expect(blobs.get(hash)).rejects.toThrow(/missing/);
    });

    test("a blob that is destroyed is gone with every copy that was set aside", async () => {
      const forTeam = await open();
      const [blobs, neighbour, content] = [forTeam("gone"), forTeam("gone-2"), Buffer.from("a")];
      const [hash, other] = [await blobs.put(content), await blobs.put(Buffer.from("b")), await neighbour.put(content)];
      await blobs.setAside(hash);
      await blobs.put(content);
      for (const each of [hash, hash]) await blobs.destroy(each);
      await expect(blobs.get(hash)).rejects.toThrow(/missing/);
      expect([await blobs.list(undefined), await neighbour.has(hash)]).toEqual([[other], true]);
    });

    test("keeps teams apart, and takes nothing but a hash", async () => {
      const forTeam = await open();
      const hash = await forTeam("one").put(Buffer.from("x"));
      expect(await forTeam("two/../one").has(hash)).toBe(false);
      await expect(forTeam("two").get(hash)).rejects.toThrow(/missing/);
      await expect(forTeam("two").get(`../one/${hash}`)).rejects.toBeInstanceOf(RangeError);
    });
  });
}

/** `open()` gives `{ events, delivered() }`. */
export function eventsContract(open) {
  test("Events delivers what is published", async () => {
    const { events, delivered } = await open();
    const event = { type: "skill.promoted", id: "e-1", skill: "a", trial: "t-1", reason: "It won." };
    await events.publish(event);
    await expect.poll(delivered).toContainEqual(event);
  });
}

/** `open()` gives `{ metrics, counted() }`. */
export function metricsContract(open) {
  test("Metrics keeps each count with its detail", async () => {
    const { metrics, counted } = await open();
    metrics.count("AutoReverts", { skill: "a\nb" });
    await expect.poll(counted).toMatchObject([{ metric: "AutoReverts", skill: "a\nb" }]);
  });
}

/** `open(steps)` gives Workflows that run the trial workflow on these steps. */
export function workflowsContract(open) {
  describe("Workflows", () => {
    const NAMES = [
      "Load",
      "Replay",
      "Canary",
      "Propose",
      "Sandbox",
      "Score",
      "Gate",
      "Draft",
      "Promote",
      "Check",
      "Revert",
      "RecordFailure",
    ];

    /** Scripted steps that answer with the given stages in turn. An error is thrown instead. */
    async function scripted(stages) {
      const visits = [];
      const step = (name) => async (input) => {
        const stage = stages[visits.push({ name, input }) - 1];
        if (stage instanceof Error) throw stage;
        return { trial: input.trial, stage };
      };
      const workflows = await open(Object.fromEntries(NAMES.map((name) => [name, step(name)])));
      return { workflows, visits, path: () => visits.map(({ name }) => name).join(" ") };
    }

    test.each([
      ["propose sandbox score gate promote check done", "Load Propose Sandbox Score Gate Promote Check"],
      ["sandbox sandbox score gate propose done", "Load Sandbox Sandbox Score Gate Propose"],
      ["replay replay draft promote check done", "Load Replay Replay Draft Promote Check"],
      ["sandbox draft draft promote check done", "Load Sandbox Draft Draft Promote Check"],
      ["promote check revert done", "Load Promote Check Revert"],
      ["revert done", "Load Revert"],
      ["done", "Load"],
    ])("follows the stages %s", async (stages, expected) => {
      const { workflows, path } = await scripted(stages.split(" "));
      await workflows.start("run-1", { trial: "t-1", attempt: 1 });
      await expect.poll(path).toBe(expected);
    });

    test("hands a step's failure to RecordFailure", async () => {
      const { workflows, visits, path } = await scripted(["gate", new Error("boom"), "done"]);
      await workflows.start("run-1", { trial: "t-1", attempt: 1 });
      await expect.poll(path).toBe("Load Gate RecordFailure");
      expect(visits[2].input).toMatchObject({ trial: "t-1", failure: { Cause: expect.stringContaining("boom") } });
    });

    test("starts a name once", async () => {
      const { workflows, visits } = await scripted(["done", "done", "done"]);
      for (const name of ["a", "a", "b"]) await workflows.start(name, { trial: name, attempt: 1 });
      await expect.poll(() => visits.map(({ input }) => input.trial)).toEqual(["a", "b"]);
    });
  });
}
