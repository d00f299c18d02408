import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { EventBridgeClient } from "@aws-sdk/client-eventbridge";
import { S3Client } from "@aws-sdk/client-s3";
import { SFNClient } from "@aws-sdk/client-sfn";
import { SQSClient } from "@aws-sdk/client-sqs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { BusEvents } from "#aws/adapters/bus-events";
import { DynamoRecords } from "#aws/adapters/dynamo-records";
import { Queue } from "#aws/adapters/queue";
import { S3Blobs } from "#aws/adapters/s3-blobs";
import { StateMachineWorkflows } from "#aws/adapters/state-machine-workflows";
import { storedSecrets } from "#aws/adapters/stored-secrets";
import { ConflictError, ServiceBusyError, sha256 } from "#core/base";
import { stamp, Table } from "#core/store";
import { deadAddress, serve } from "../support/server.js";

// What AWS does and moto doesn't, played to the real SDK clients by a scripted server.

/** Gives the answers in turn, and then the last for ever. */
async function scripted(Client, ...answers) {
  const { url, requests } = await serve(() => answers[Math.min(requests.length, answers.length) - 1]);
  const client = new Client({
    endpoint: url,
    forcePathStyle: true,
    maxAttempts: 1,
    md5: Client === SQSClient ? false : undefined,
  });
  return { url, client, requests, sent: () => requests.map(({ body }) => body) };
}

const OK = { body: {} };
const failure = (type, more = {}, status = 400) => ({ status, body: { __type: type, message: "scripted", ...more } });

describe("DynamoDB", () => {
  const item = (id) => ({ id: { S: id }, version: { N: "1" }, body: { S: stamp(id) } });
  const cancelled = (...codes) =>
    failure("TransactionCanceledException", { CancellationReasons: codes.map((Code) => ({ Code })) });
  const writes = ["a", "b"].map((id) => ({ collection: "correction", id, body: "x", expect: "absent" }));
  async function open(...answers) {
    const server = await scripted(DynamoDBClient, ...answers);
    return { ...server, records: new DynamoRecords(server.client, "table", "one") };
  }

  test("a list goes on past an empty page, and every read is consistent", async () => {
    const pages = [
      { Items: [item("a")], LastEvaluatedKey: item("a") },
      { Items: [], LastEvaluatedKey: item("m") },
    ];
    const { records, sent } = await open(...[...pages, { Items: [item("z")] }].map((body) => ({ body })));
    const table = new Table("correction", z.string());
    expect((await table.list(records)).map(({ value }) => value)).toEqual(["a", "z"]);
    await table.get(records, "a");
    expect(sent().map(({ ExclusiveStartKey, ConsistentRead }) => [ExclusiveStartKey?.id.S, ConsistentRead])).toEqual(
      [undefined, "a", "m", undefined].map((cursor) => [cursor, true]),
    );
  });

  test("a failed condition is named by its position, and is not sent again", async () => {
    const { records, requests } = await open(cancelled("TransactionConflict", "ConditionalCheckFailed"));
    await expect(records.transact(writes)).rejects.toEqual(
      new ConflictError("correction b was changed by another writer."),
    );
    expect(requests).toHaveLength(1);
  });

  test.each([
    ["a conflict with another transaction", cancelled("None", "TransactionConflict"), 2],
    ["a throttled item", cancelled("ThrottlingError", "None"), 2],
    ["a transaction that is still under way", failure("TransactionInProgressException"), 1],
  ])("after %s it is sent again", async (_, setback, tokens) => {
    const { records, sent } = await open(setback, OK);
    await records.transact(writes);
    expect([sent().length, new Set(sent().map(({ ClientRequestToken }) => ClientRequestToken)).size]).toEqual([
      2,
      tokens,
    ]);
  });

  test.each([
    [cancelled("TransactionConflict"), "ServiceBusyError"],
    [failure("ProvisionedThroughputExceededException"), "ServiceBusyError"],
    [failure("InternalServerError", {}, 500), "ServiceBusyError"],
    [cancelled("ValidationError"), "DarwinError"],
    [failure("AccessDeniedException"), "DarwinError"],
  ])("the lasting answer %j is a %s that names the table", async (answer, name) => {
    const { records } = await open(answer);
    await expect(records.transact(writes)).rejects.toMatchObject({
      name,
      message: expect.stringContaining("to table"),
    });
  });

  test("a connection that is refused is a passing fault", async () => {
    const client = new DynamoDBClient({ endpoint: await deadAddress(), maxAttempts: 1 });
    await expect(new DynamoRecords(client, "table", "one").get(writes[0])).rejects.toBeInstanceOf(ServiceBusyError);
  });

  test("no two teams write to one partition", async () => {
    const { client, sent } = await open(OK);
    for (const team of ["one", "two"]) await new DynamoRecords(client, "table", team).transact([writes[0]]);
    expect(sent().map(({ TransactItems }) => TransactItems[0].Update.Key.part.S)).toEqual([
      "one#correction",
      "two#correction",
    ]);
  });
});

describe("S3", () => {
  const refused = (status, code) => ({ status, body: `<Error><Code>${code}</Code></Error>` });
  const content = Buffer.from("1");
  async function open(...answers) {
    const server = await scripted(S3Client, ...answers);
    return { ...server, blobs: new S3Blobs(server.client, "bucket", "one") };
  }

  test.each([
    ["412 says that the blob is there", [refused(412, "PreconditionFailed")], 1],
    ["409 doesn't, so it is written again", [refused(409, "ConditionalRequestConflict"), {}], 2],
  ])("%s", async (_, answers, attempts) => {
    const { blobs, requests } = await open(...answers);
    expect(await blobs.put(content)).toBe(sha256(content));
    expect(requests.map(({ headers }) => headers["if-none-match"])).toEqual(Array(attempts).fill("*"));
  });

  test.each(["get", "has"])("%s never takes 403 for a missing blob", async (read) => {
    const { blobs } = await open(refused(403, "AccessDenied"));
    await expect(blobs[read](sha256(content))).rejects.toThrow("s3:ListBucket");
  });

  test("an object that is refused in a delete that answers 200 is an error", async () => {
    const listed =
      "<ListVersionsResult><Version><Key>one/a</Key><VersionId>1</VersionId></Version></ListVersionsResult>";
    const { blobs } = await open(
      { body: listed },
      { body: "<DeleteResult><Error><Key>one/a</Key><Message>Locked</Message></Error></DeleteResult>" },
    );
    await expect(blobs.eraseSome()).rejects.toThrow("s3://bucket/one/a: Locked");
  });

  test.each([[{}], [{ "x-amz-version-id": "null" }]])("an object with no version is never deleted", async (headers) => {
    const { blobs, requests } = await open({ headers });
    await blobs.setAside(sha256(content));
    expect(requests.map(({ method }) => method)).toEqual(["HEAD"]);
  });

  test("what is set aside is listed across pages, less what has expired or been put again", async () => {
    const item = (tag, key, isLatest) => `<${tag}><Key>one/${key}</Key><IsLatest>${isLatest}</IsLatest></${tag}>`;
    const page = (...parts) => ({ body: `<ListVersionsResult>${parts.join("")}</ListVersionsResult>` });
    const more =
      "<IsTruncated>true</IsTruncated><NextKeyMarker>k</NextKeyMarker><NextVersionIdMarker>v</NextVersionIdMarker>";
    const { blobs, requests } = await open(
      page(more, item("DeleteMarker", "aa/expired", true), item("DeleteMarker", "bb/aside", true)),
      page(
        item("Version", "bb/aside", false),
        item("Version", "cc/back", true),
        item("DeleteMarker", "cc/back", false),
      ),
    );
    expect(await blobs.listSetAside()).toEqual(["bbaside"]);
    expect(requests[1].url).toMatch(/key-marker=k.*version-id-marker=v/);
  });

  test("a demand to slow down is a passing fault", async () => {
    const { blobs } = await open(refused(503, "SlowDown"));
    await expect(blobs.put(content)).rejects.toBeInstanceOf(ServiceBusyError);
  });
});

describe("EventBridge", () => {
  const dropped = { body: { FailedEntryCount: 1, Entries: [{ ErrorCode: "InternalFailure", ErrorMessage: "x" }] } };
  const event = { type: "score.fell", id: "e-1", skill: "a", from: 90, to: 50 };

  test("an entry that fails in an answer of 200 is sent again, and is an error if it never gets through", async () => {
    const once = await scripted(EventBridgeClient, dropped, { body: { FailedEntryCount: 0 } });
    await new BusEvents(once.client, "bus", "one").publish(event);
    expect(once.sent().map(({ Entries }) => JSON.parse(Entries[0].Detail).id)).toEqual(["e-1", "e-1"]);
    const always = await scripted(EventBridgeClient, dropped);
    await expect(new BusEvents(always.client, "bus", "one").publish(event)).rejects.toThrow("InternalFailure");
  });
});

describe("SQS", () => {
  test("messages go ten at a time, and only those that failed are sent again", async () => {
    const { url, client, sent } = await scripted(SQSClient, { body: { Failed: [{ Id: "3", Code: "Internal" }] } }, OK);
    await new Queue(client, url).send([..."abcdefghijkl"].map((body) => ({ body })));
    expect(sent().map(({ Entries }) => Entries.map(({ MessageBody }) => MessageBody).join(""))).toEqual([
      "abcdefghij",
      "d",
      "kl",
    ]);
  });

  test("a dead letter that can't be put back is not deleted", async () => {
    const letter = { body: { Messages: [{ MessageId: "m", ReceiptHandle: "r", Body: "x" }] } };
    const { url, client, requests } = await scripted(SQSClient, letter, failure("AccessDenied"));
    await expect(new Queue(client, url).moveTo(new Queue(client, url))).rejects.toThrow("AccessDenied");
    expect(requests.map(({ headers }) => headers["x-amz-target"])).toEqual([
      "AmazonSQS.ReceiveMessage",
      "AmazonSQS.SendMessageBatch",
    ]);
  });
});

describe("Step Functions", () => {
  const execution = { trial: "t-0123456789ab", attempt: 9999 };
  async function start(answer, team = "one") {
    const { client, sent } = await scripted(SFNClient, answer);
    await new StateMachineWorkflows(client, "arn", team, 1).start("t-0123456789ab-promote-9999", execution);
    return sent()[0];
  }

  test("a name that was used before is no error, and a limit that is reached is a passing one", async () => {
    await start(failure("ExecutionAlreadyExists"));
    await expect(start(failure("ExecutionLimitExceeded"))).rejects.toBeInstanceOf(ServiceBusyError);
  });

  test("the longest team's name fits an execution's, and only ids are passed", async () => {
    const team = "a".repeat(40);
    const { name, input } = await start(OK, team);
    expect([name, JSON.parse(input)]).toEqual([expect.stringMatching(/^[\w-]{1,80}$/), { team, ...execution }]);
  });
});

describe("Secrets Manager", () => {
  async function open(SecretString) {
    const { url, requests } = await serve(() => ({ body: { SecretString } }));
    vi.stubEnv("AWS_ENDPOINT_URL", url);
    onTestFinished(() => vi.unstubAllEnvs());
    return { secrets: storedSecrets(() => "arn:keys"), requests };
  }

  test("the secret is read once for all its fields", async () => {
    const { secrets, requests } = await open('{"OPENAI_API_KEY":" key\\n"}');
    expect([await secrets.get("OPENAI_API_KEY"), await secrets.get("OTHER"), requests.length]).toEqual([
      "key",
      undefined,
      1,
    ]);
  });

  test("a bare key is refused without being shown", async () => {
    const { secrets } = await open("sk-bare");
    await expect(secrets.get("OPENAI_API_KEY")).rejects.toThrow(/^arn:keys must be a JSON object(?!.*sk-bare)/);
  });
});
