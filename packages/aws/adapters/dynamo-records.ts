import { randomUUID } from "node:crypto";
import {
  type AttributeValue,
  type DynamoDBClient,
  GetItemCommand,
  QueryCommand,
  TransactionCanceledException,
  TransactionInProgressException,
  type TransactWriteItem,
  TransactWriteItemsCommand,
} from "@aws-sdk/client-dynamodb";
import { z } from "zod";
import {
  ConflictError,
  FormatError,
  type RecordKey,
  type RecordQuery,
  type Records,
  type RecordWrite,
  type StoredRecord,
} from "#core/base";
import { checkTransaction, isStorableId, partitionKey } from "#core/store";
import { TABLE_KEYS } from "../names.js";
import { call, persist } from "../service-calls.js";

const { partition, sort } = TABLE_KEYS;
const Text = z.object({ S: z.string() });
const Item = z.object({ [sort]: Text, version: z.object({ N: z.string() }), body: Text });
const PASSING_REASONS = ["TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded"];

/** Each team's collection is a partition of its own, and every read is consistent. */
export class DynamoRecords implements Records {
  constructor(
    private readonly client: DynamoDBClient,
    private readonly table: string,
    private readonly team: string,
  ) {}

  async get(key: RecordKey): Promise<StoredRecord | undefined> {
    if (!isStorableId(key.id)) return undefined;
    const command = new GetItemCommand({ TableName: this.table, Key: this.keyOf(key), ConsistentRead: true });
    const { Item: item } = await call(`read from ${this.table}`, () => this.client.send(command));
    return item && this.open(item);
  }

  async query(
    collection: string,
    { from, descending, limit, cursor }: RecordQuery,
  ): Promise<{ items: StoredRecord[]; cursor?: string }> {
    const command = new QueryCommand({
      TableName: this.table,
      KeyConditionExpression: from ? "#part = :part AND #id >= :from" : "#part = :part",
      ExpressionAttributeNames: { "#part": partition, ...(from ? { "#id": sort } : {}) },
      ExpressionAttributeValues: {
        ":part": { S: partitionKey(this.team, collection) },
        ...(from ? { ":from": { S: from } } : {}),
      },
      ExclusiveStartKey: cursor === undefined ? undefined : this.keyOf({ collection, id: cursor }),
      ScanIndexForward: !descending,
      Limit: limit,
      ConsistentRead: true,
    });
    const page = await call(`list from ${this.table}`, () => this.client.send(command));
    // An empty page can still carry a cursor.
    return { items: (page.Items ?? []).map((item) => this.open(item)), cursor: page.LastEvaluatedKey?.[sort]?.S };
  }

  /**
   * A lone write is a transaction too. Only a transaction has a request token, and without one a write whose reply was
   * lost would be sent again and fail its own condition.
   */
  async transact(writes: readonly RecordWrite[]): Promise<void> {
    checkTransaction(writes);
    if (writes.length === 0) return;
    const TransactItems = writes.map((write) => this.itemFor(write));
    let ClientRequestToken = randomUUID();
    await persist(`write to ${this.table}`, async () => {
      try {
        await this.client.send(new TransactWriteItemsCommand({ TransactItems, ClientRequestToken }));
        return null;
      } catch (error) {
        if (error instanceof TransactionInProgressException) return error.message;
        if (!(error instanceof TransactionCanceledException)) throw error;
        const codes = (error.CancellationReasons ?? []).map(({ Code }) => Code ?? "None");
        const refused = writes[codes.indexOf("ConditionalCheckFailed")];
        if (refused) throw new ConflictError(`${refused.collection} ${refused.id} was changed by another writer.`);
        if (!codes.some((code) => PASSING_REASONS.includes(code))) throw error;
        ClientRequestToken = randomUUID();
        return error.message;
      }
    });
  }

  private itemFor(write: RecordWrite): TransactWriteItem {
    const { body, expect } = write;
    const expected = typeof expect === "number" ? { ":expected": { N: String(expect) } } : undefined;
    const target = {
      TableName: this.table,
      Key: this.keyOf(write),
      ConditionExpression:
        expect === "any" ? undefined : expect === "absent" ? "attribute_not_exists(version)" : "version = :expected",
    };
    if (body === null) return { Delete: { ...target, ExpressionAttributeValues: expected } };
    return {
      Update: {
        ...target,
        UpdateExpression: "SET body = :body ADD version :one",
        ExpressionAttributeValues: { ":body": { S: body }, ":one": { N: "1" }, ...expected },
      },
    };
  }

  private keyOf({ collection, id }: RecordKey): Record<string, AttributeValue> {
    return { [partition]: { S: partitionKey(this.team, collection) }, [sort]: { S: id } };
  }

  private open(raw: unknown): StoredRecord {
    const { data: item, error } = Item.safeParse(raw);
    if (error) throw new FormatError(`${this.table} holds an item that is not Darwin's: ${z.prettifyError(error)}`);
    return { id: item[sort].S, version: Number(item.version.N), body: item.body.S };
  }
}
