import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect } from "vitest";
import { BusEvents } from "#aws/adapters/bus-events";
import { DynamoRecords } from "#aws/adapters/dynamo-records";
import { S3Blobs } from "#aws/adapters/s3-blobs";
import { StateMachineWorkflows } from "#aws/adapters/state-machine-workflows";
import { ModelCatalogue } from "#models/catalogue";
import { request } from "../../support/hosted.js";
import { answerAs } from "../../support/model-apis.js";
import { answerOf, fairJudge, obedientScout } from "../../support/scripted-model.js";
import { giveFiles } from "../../support/team-files.js";
import { allows, metricsOf, resolveTemplate, statementsOf, synthesize } from "../../support/template.js";
import { workspace } from "../../support/workspace.js";
import { deliveries } from "./deliveries.js";
import { startFunctions } from "./functions.js";
import { refusal, startGateway } from "./gateway.js";
import { startHttpApi } from "./http-api.js";
import { startInterpreter, startMoto } from "./moto.js";
import { needsOf } from "./permissions.js";
import { clientsFor, createResources, definitionOf, GENERATED_SECRET, inbox } from "./resources.js";

const MODEL = "bedrock:us.scripted.model-v1:0";

function freshState() {
  return {
    now: "2026-03-30T09:00:00.000Z",
    /** The scripted model. Each gives a reply's text, or `{ text, calls }`, or `{ status }`. */
    agent: obedientScout,
    judge: fairJudge,
    /** Asked of each call by a function. "before" or "after" fails it on that side of its effect. */
    fault: () => undefined,
    /** How many times each message and each step is delivered. */
    copies: 1,
    /** In place of the step functions, for the port's contract. */
    scriptedSteps: null,
    started: [],
    invoked: [],
    /** The system prompt of each call to the model. */
    asked: [],
    log: [],
    denied: [],
    unset: new Set(),
  };
}

/**
 * The synthesized stack on moto, emptied before each test of the file. moto checks no permission and sets no variable,
 * so this does: a call that a function's role doesn't allow is refused, and fails the test, as does reading a variable
 * of Darwin's that the template doesn't set.
 */
export function emulatedCloud(settings = {}) {
  let ahead = 0;
  const cloud = {
    /** A clock that can be set, and runs on from there. */
    get now() {
      return new Date(Date.now() + ahead).toISOString();
    },
    set now(time) {
      ahead = Date.parse(time) - Date.now();
    },
  };
  const folder = mkdtempSync(join(tmpdir(), "darwin-test-"));
  const running = [];
  const keep = async (starting) => running[running.push(await starting) - 1];
  const only = (type) => cloud.resources(type)[0];
  const trialMachine = () => cloud.resources("StepFunctions::StateMachine").find(({ id }) => id.includes("Trials"));
  let moto: { url: string; api(path: string): Promise<unknown> };

  function isAllowed(role, needs, who) {
    const refused = needs.filter((need) => !allows(statementsOf(cloud.resources, role), need));
    cloud.denied.push(...refused.map(({ action, resource }) => `${who}: ${action} on ${resource}`));
    return refused.length === 0;
  }

  async function answer(call, forward) {
    if (call.service === "lambda") return answerInvoke(call);
    const fn = cloud.resources("Lambda::Function").find(({ id }) => id === call.caller);
    if (fn && !isAllowed(fn.Role, needsOf(call), fn.id)) return refusal(call, "AccessDenied", "not allowed");
    if (call.service === "bedrock") return converse(call.input);
    const fault = fn && cloud.fault(call);
    const reply = fault === "before" ? undefined : await forward(moto.url);
    const { name, input, stateMachineArn } = call.input;
    if (call.operation === "StartExecution" && reply?.status === 200 && !cloud.started.some((was) => was.name === name))
      cloud.started.push({ name, input, stateMachineArn, status: "RUNNING" });
    return fault ? refusal(call, "InjectedFault", "injected fault") : reply;
  }

  async function answerInvoke({ caller, path, body }) {
    const name = decodeURIComponent(path.split("/")[3]);
    const fn = cloud.resources("Lambda::Function").find(({ Ref, Arn }) => name === Ref || name === Arn);
    if (!fn) return { status: 404, headers: { "x-amzn-errortype": "ResourceNotFoundException" }, body: {} };
    const need = { action: "lambda:InvokeFunction", resource: fn.Arn };
    const machine = cloud.resources("StepFunctions::StateMachine").find((each) => definitionOf(each).includes(fn.Arn));
    if (caller !== "test") isAllowed(machine.RoleArn, [need], machine.id);
    const event = JSON.parse(body.toString() || "{}");
    const scripted = cloud.scriptedSteps?.[fn.Environment.Variables.DARWIN_STEP]?.(event).then(
      (result) => ({ result }),
      (error) => ({ error: { errorType: error.name, errorMessage: error.message } }),
    );
    const { result, error } = await (scripted ?? cloud.invoke(fn, event));
    return error ? { headers: { "x-amz-function-error": "Unhandled" }, body: error } : { body: result };
  }

  function converse(input) {
    return answerAs("bedrock", input, ({ system, user, replay }) => {
      cloud.asked.push(system);
      return answerOf(cloud, system, user, replay);
    });
  }

  beforeAll(async () => {
    const gateway = await keep(startGateway(answer));
    const bedrock = await keep(startGateway(answer, { http2: true }));
    const [template, services, interpreter] = await Promise.all([
      synthesize(folder, { model: MODEL, ...settings }),
      keep(startMoto()),
      keep(startInterpreter(gateway.url)),
    ]);
    moto = services;
    const api = await keep(startHttpApi(cloud));
    const endpoints = { AWS_ENDPOINT_URL: gateway.url, AWS_ENDPOINT_URL_BEDROCK_RUNTIME: bedrock.url };
    const functions = await keep(
      startFunctions({
        assets: folder,
        endpoints,
        onLine: (fn, line) => cloud.log.push({ from: fn.id, ...JSON.parse(line) }),
        onUnset: (fn, name) => cloud.unset.add(`${fn.id}: ${name}`),
      }),
    );
    Object.assign(cloud, deliveries(cloud, interpreter), {
      url: gateway.url,
      resources: resolveTemplate(template, gateway.url),
      clients: clientsFor(gateway.url),
      /** With several copies they overlap, and the caller hears from the last. */
      async invoke(fn, event) {
        cloud.invoked.push(fn.Environment.Variables.DARWIN_STEP ?? fn.Handler.split(".")[0]);
        const copies = Array.from({ length: cloud.copies }, () => functions.invoke(fn, event, Date.parse(cloud.now)));
        return (await Promise.all(copies)).at(-1);
      },
      kill: functions.kill,
      async reset() {
        Object.assign(cloud, freshState());
        await moto.api("reset");
        await createResources(cloud.clients, cloud.resources);
        const notices = await inbox(cloud.clients.sqs, "notices");
        await cloud.clients.sns.subscribe({ TopicArn: only("SNS::Topic").Ref, Protocol: "sqs", Endpoint: notices.arn });
        cloud.notices = notices.read;
      },
      /** The real adapters, for the test's own use. */
      team: (name) => ({
        records: new DynamoRecords(cloud.clients.dynamo, only("DynamoDB::Table").Ref, name),
        blobs: new S3Blobs(cloud.clients.s3, only("S3::Bucket").Ref, name),
        events: new BusEvents(cloud.clients.bus, only("Events::EventBus").Ref, name),
        workflows: new StateMachineWorkflows(cloud.clients.states, trialMachine().Ref, name, 3),
        metrics: { count() {} },
        clock: { now: () => cloud.now, sleep: async () => {}, timeZone: "UTC" },
        models: new ModelCatalogue({ env: { ...endpoints, DARWIN_MODEL: MODEL }, secrets: {}, defaultModel: "none" }),
        progress: { update() {}, warn() {} },
        signal: new AbortController().signal,
      }),
      secrets: { get: async () => GENERATED_SECRET },
      operator: (...args) =>
        workspace({}, { AWS_ENDPOINT_URL: gateway.url }).json("team", ...args, "--deployment", "darwin"),
      /** Made as an operator makes one. It gives the team's ports, and its way in through the API. */
      async addTeam(name, files) {
        const { apiKey, webhookSecret } = await cloud.operator("create", name);
        await giveFiles(cloud.team(name), files);
        const send = (method, path, given) => request(`${api.url}/v1/teams/${name}${path}`, method, given);
        return {
          ...cloud.team(name),
          webhookSecret,
          login: { DARWIN_URL: api.url, DARWIN_API_KEY: apiKey },
          call: (method, path, body) => send(method, path, { body, headers: { authorization: `Bearer ${apiKey}` } }),
          hook: (source, message) => send("POST", `/webhooks/${source}`, message),
        };
      },
      /** The alarms on Darwin's own metrics whose thresholds the log's counts have crossed. */
      alarms: () =>
        cloud.resources("CloudWatch::Alarm").flatMap((alarm) => (isRaised(alarm, cloud.log) ? alarm.AlarmName : [])),
    });
  });
  beforeEach(() => cloud.reset());
  afterEach(() => expect({ denied: cloud.denied, unset: [...cloud.unset] }).toEqual({ denied: [], unset: [] }));
  afterAll(async () => {
    for (const each of running.reverse()) await each.stop();
    rmSync(folder, { recursive: true });
  });
  return cloud;
}

function isRaised(alarm, log) {
  const [{ Namespace, MetricName, Dimensions }] = metricsOf(alarm);
  if (Namespace.startsWith("AWS/")) return false;
  const declares = ({ Namespace: space, Metrics, Dimensions: sets }) =>
    space === Namespace &&
    Metrics.some(({ Name }) => Name === MetricName) &&
    sets.some((set) => set.join() === Dimensions.map(({ Name }) => Name).join());
  const sum = log
    .filter((line) => line._aws?.CloudWatchMetrics.some(declares))
    .filter((line) => Dimensions.every(({ Name, Value }) => line[Name] === Value))
    .reduce((total, line) => total + line[MetricName], 0);
  return alarm.ComparisonOperator === "LessThanThreshold" ? sum < alarm.Threshold : sum > alarm.Threshold;
}
