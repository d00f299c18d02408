// OTLP requests to `darwin serve` and to a bare route, in turns. This process is the load.

import Database from "libsql";
import { findAppTrace, openAppTrace } from "#core/applications/traces";
import { takeInTraces } from "#core/jobs/capture";
import { openTeam } from "#core/teams";
import { LocalService } from "#local/local-service";
import { median } from "../../figures.js";
import { Servers, sendAll } from "../../servers.js";
import { requestOf, SPANS_A_TRACE, traceOf } from "../../service/spans.js";
import { seeded, sentences } from "../../service/words.js";
import { sized } from "../../size.js";

/** The first round warms each server up, and is not counted. */
const ROUNDS = sized(6, 2);
const TRACES_A_ROUND = sized(1024, 4);
/** A process that flushes after each turn, and the exporters' default batch. */
const LOADS = [
  { encoding: "protobuf", traces: 1, connections: 50 },
  { encoding: "protobuf", traces: 128, connections: 4 },
  { encoding: "JSON", traces: 128, connections: 4 },
];
const PEER = "a bare Hono route that decodes it and makes one durable insert";

const random = seeded(3);
const skillText = sentences(random, 55).join("\n");
const FILES = {
  "skills/desk/SKILL.md": `---\nname: desk\ndescription: Answers customers.\n---\n\n${skillText}\n`,
  "skills/desk/checklist.json": JSON.stringify({
    assertions: [{ id: "opens", type: "starts-with", value: "Summary:" }],
  }),
};

export async function measure() {
  const figures = [];
  for (const load of LOADS) figures.push(...(await Servers.with((servers) => measureLoad(servers, load))));
  return figures;
}

/** @param {Servers} servers @param {(typeof LOADS)[number]} load @returns {Promise<import("../../figures.js").Figure[]>} */
async function measureLoad(servers, { encoding, traces, connections }) {
  const [own, bare] = [`${await servers.serveDarwin()}/v1/teams/acme`, await servers.serveBare("spans")];
  const key = { authorization: `Bearer ${servers.team.apiKey}` };
  const files = Object.entries(FILES).map(([path, text]) => ({ path, text, from: null }));
  await fetch(`${own}/workspace`, { method: "POST", headers: key, body: JSON.stringify({ files }) });

  const [ids, ownSeconds, bareSeconds] = [[], [], []];
  let requests = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const made = Array.from({ length: TRACES_A_ROUND }, (_, n) =>
      traceOf(random, { skillText, session: `${round}-${n}`, at: Date.now() }),
    );
    const messages = Array.from({ length: Math.ceil(made.length / traces) }, (_, n) => {
      const { headers, body } = requestOf(made.slice(n * traces, (n + 1) * traces), encoding);
      return { headers: { ...headers, ...key }, body };
    });
    bareSeconds.push((await sendAll(bare, messages, { connections, status: 200 })).seconds);
    ownSeconds.push((await sendAll(`${own}/otlp/v1/traces`, messages, { connections, status: 200 })).seconds);
    ids.push(...made.map(({ id }) => id));
    requests += messages.length;
  }
  await servers.killAll();
  const database = new Database(servers.bareFile);
  if (database.prepare("SELECT count(*) AS n FROM requests").get().n !== requests)
    throw new Error("The peer lost some.");
  database.close();

  const takeIn = TRACES_A_ROUND * (await secondsToTakeInOne(servers, ids));
  const [storing, peer] = [ownSeconds, bareSeconds].map((seconds) => median(seconds.slice(1)));
  const rate = (seconds) => (TRACES_A_ROUND * SPANS_A_TRACE) / seconds;
  const shared = { unit: "spans a second", beside: rate(peer), peer: PEER };
  const work = `OTLP as ${encoding}, ${traces * SPANS_A_TRACE} spans a request, ${connections} connections`;
  return [
    { ...shared, work, measured: rate(storing), target: { atLeast: 0.5 } },
    { ...shared, work: "The same, and take each trace in", measured: rate(storing + takeIn), target: null },
  ];
}

/** Does the background work that the killed server left, and checks that every trace is whole and has its skill. */
async function secondsToTakeInOne({ data, env }, ids) {
  const service = await LocalService.open(data, { env, courier: {}, log: console.error });
  try {
    const { team } = await openTeam(service, "acme");
    let waiting = 0;
    for (const id of ids) if (!(await findAppTrace(team.records, id))) waiting++;
    if (waiting === 0) throw new Error("No trace was left to take in.");
    const start = performance.now();
    await takeInTraces(team);
    const seconds = (performance.now() - start) / 1000;
    for (const id of ids) {
      const { record, conversation } = (await openAppTrace(team, id)) ?? {};
      if (record?.skill !== "desk" || conversation.messages.length !== 5)
        throw new Error(`Trace ${id} was not taken in whole.`);
    }
    return seconds / waiting;
  } finally {
    await service.close();
  }
}
