import { setImmediate } from "node:timers/promises";
import { TransactionCanceledException, TransactWriteItemsCommand } from "@aws-sdk/client-dynamodb";
import { expect, test } from "vitest";
import { DynamoRecords } from "#aws/adapters/dynamo-records";
import { BudgetError, ServiceBusyError } from "#core/base";
import { askModel, openBudget, spentOf } from "#core/llm";
import { ONLY } from "#core/store";
import { NEW_PROFILE, profiles, spendingOf } from "#core/teams";
import { skipWaits } from "../support/waits.js";

const SETTINGS = { maxTokens: 100, commandSeconds: 1 };

/** A scripted DynamoDB. A transaction holds its items for a moment, and another that meets one of them is cancelled. */
function contendedTable() {
  const [items, held] = [new Map(), new Set()];
  const table = {
    conflicts: 0,
    async send(command) {
      await setImmediate();
      if (!(command instanceof TransactWriteItemsCommand))
        return { Item: items.get(JSON.stringify(command.input.Key)) };
      const updates = command.input.TransactItems.map(({ Update }) => ({ ...Update, id: JSON.stringify(Update.Key) }));
      const reasons = updates.map(({ id, ConditionExpression: condition, ExpressionAttributeValues: values }) => {
        if (held.has(id)) return { Code: "TransactionConflict" };
        return {
          Code: condition && items.get(id)?.version.N !== values[":expected"]?.N ? "ConditionalCheckFailed" : "None",
        };
      });
      if (reasons.some(({ Code }) => Code === "TransactionConflict")) table.conflicts++;
      if (reasons.some(({ Code }) => Code !== "None"))
        throw new TransactionCanceledException({ message: "Cancelled", $metadata: {}, CancellationReasons: reasons });
      for (const { id } of updates) held.add(id);
      await setImmediate();
      for (const { id, Key, ExpressionAttributeValues: values } of updates) {
        const version = { N: String(Number(items.get(id)?.version.N ?? 0) + 1) };
        items.set(id, { ...Key, version, body: values[":body"] });
        held.delete(id);
      }
      return {};
    },
  };
  return table;
}

/** Each execution is a process of its own, on one team's table and one budget. */
async function run(maxCalls, tamper = (records) => records) {
  const table = contendedTable();
  const records = new DynamoRecords(table, "table", "acme");
  const warnings = [];
  const execution = (own = tamper(records)) => ({
    records: own,
    clock: {
      now: () => "2026-03-30T09:00:00.000Z",
      async sleep(milliseconds) {
        for (let left = milliseconds; left > 0; left -= 10) await setImmediate();
      },
    },
    progress: { warn: (message) => warnings.push(message) },
    signal: new AbortController().signal,
  });
  const profile = { ...NEW_PROFILE, origin: "o" };
  await records.transact([profiles.put(ONLY, profile)]);
  await openBudget(execution(records), "sweep", { maxCalls }, SETTINGS);
  let paid = 0;
  const model = {
    name: "scripted",
    ready() {},
    complete: async () => ({ text: `${++paid}`, incomplete: null, tokens: 7 }),
  };
  return {
    table,
    warnings,
    execution,
    ask: (team) => askModel(team, "sweep", model, SETTINGS, { system: "s", user: "u" }),
    async counts() {
      const team = execution(records);
      const [{ modelCalls, tokens }, month] = [await spentOf(team, "sweep"), await spendingOf(team, profile)];
      return { paid, calls: [modelCalls, month.calls], tokens: [tokens, month.tokens] };
    },
  };
}

const exactly = (paid) => ({ paid, calls: [paid, paid], tokens: [paid * 7, paid * 7] });

test.each([1000, 130])("50 trials at once lose no paid reply, and keep exactly to %i calls", async (maxCalls) => {
  skipWaits(0);
  const { table, execution, ask, counts } = await run(maxCalls);
  const teams = Array.from({ length: 50 }, () => execution());
  const outcomes = await Promise.allSettled(teams.flatMap((team) => [1, 2, 3, 4].map(() => ask(team))));
  const made = Math.min(200, maxCalls);
  expect(outcomes.flatMap(({ reason }) => reason?.constructor ?? [])).toEqual(Array(200 - made).fill(BudgetError));
  expect([await counts(), table.conflicts > 0]).toEqual([exactly(made), true]);
});

const failing = (fault) => (records) => ({
  get: (key) => records.get(key),
  transact: (writes) => fault(() => records.transact(writes)),
});

test("a write that is applied and then reported as failed counts once", async () => {
  let writes = 0;
  const lost = failing((write) => write().then(() => ++writes % 3 && Promise.reject(new ServiceBusyError("Lost."))));
  const { execution, ask, counts } = await run(3, lost);
  const team = execution();
  for (const reply of ["1", "2", "3"]) expect(await ask(team)).toMatchObject({ reply });
  expect(await counts()).toEqual(exactly(3));
});

test("a reply whose cost can't be written is kept, and the cost is written with the next", async () => {
  let writes = 0;
  const full = failing((write) => (++writes === 2 ? Promise.reject(new Error("The disk is full.")) : write()));
  const { execution, ask, counts, warnings } = await run(10, full);
  const team = execution();
  expect([(await ask(team)).reply, (await ask(team)).reply]).toEqual(["1", "2"]);
  expect([await counts(), warnings]).toEqual([exactly(2), [expect.stringContaining("disk is full")]]);
});
