import { ACCOUNT, REGION } from "../../support/template.js";

const arn = (service, resource) => `arn:aws:${service}:${REGION}:${ACCOUNT}:${resource}`;

/** For each service: the actions and resources that IAM checks for a request, as its documentation lists them. */
const NEEDS = {
  dynamodb: ({ operation, input }) =>
    (input.TransactItems?.flatMap(Object.entries) ?? [[operation, input]]).map(([kind, { TableName }]) => [
      input.TransactItems ? `${kind}Item` : kind,
      arn("dynamodb", `table/${TableName}`),
    ]),
  s3({ method, path, query, body }) {
    const object = `arn:aws:s3:::${decodeURIComponent(path.slice(1).replace(/\/$/, ""))}`;
    if (query.has("versions") || query.has("list-type"))
      return [[query.has("versions") ? "ListBucketVersions" : "ListBucket", object]];
    if (query.has("delete"))
      return [[body.includes("<VersionId>") ? "DeleteObjectVersion" : "DeleteObject", `${object}/any`]];
    if (method === "PUT" || method === "DELETE") return [[method === "PUT" ? "PutObject" : "DeleteObject", object]];
    if (query.has("versionId")) return [["GetObjectVersion", object]];
    // A read that finds nothing is told so only with ListBucket.
    return [
      ["GetObject", object],
      ["ListBucket", object.split("/")[0]],
    ];
  },
  sqs: ({ operation, input }) => [
    [operation.replace(/Batch$/, ""), arn("sqs", input.QueueName ?? input.QueueUrl.split("/").at(-1))],
  ],
  events: ({ operation, input }) =>
    input.Entries.map(({ EventBusName }) => [operation, arn("events", `event-bus/${EventBusName}`)]),
  states: ({ operation, input }) => [[operation, input.stateMachineArn]],
  sns: ({ input }) => [[input.Action, input.TopicArn]],
  secretsmanager: ({ operation, input }) => [[operation, input.SecretId]],
  bedrock({ path }) {
    const id = decodeURIComponent(path.split("/")[2]);
    const profile = arn("bedrock", `inference-profile/${id}`);
    const model = `arn:aws:bedrock:us-west-2::foundation-model/${id.replace(/^\w+\./, "")}`;
    const action = path.endsWith("-stream") ? "InvokeModelWithResponseStream" : "InvokeModel";
    return [
      [action, profile],
      [action, model, { "bedrock:InferenceProfileArn": profile }],
    ];
  },
};

/** Who made a request, read from its signature, and what it asks for. */
export function readCall({ method, url, headers }, body) {
  const [, caller, service] = /Credential=([^/]+)\/\d+\/[\w-]+\/(\w+)/.exec(headers.authorization) ?? [];
  const type = service === "s3" ? "" : (headers["content-type"] ?? "");
  const input = /json/.test(type)
    ? JSON.parse(body.toString())
    : Object.fromEntries(new URLSearchParams(/urlencoded/.test(type) ? body.toString() : ""));
  const operation = headers["x-amz-target"]?.split(".").at(-1) ?? input.Action ?? method;
  return {
    caller,
    service,
    operation,
    method,
    path: url.split("?")[0],
    query: new URLSearchParams(url.split("?")[1]),
    input,
  };
}

export function needsOf(call) {
  return NEEDS[call.service](call).map(([action, resource, context]) => ({
    action: `${call.service}:${action}`,
    resource,
    context,
  }));
}
