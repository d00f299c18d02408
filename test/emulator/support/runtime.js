// The inside of one function: loads its bundle and answers invocations, as Lambda's Node runtime does.
import { randomUUID } from "node:crypto";

const { bundle, name, timeout, runtime } = JSON.parse(process.argv[2]);

process.on("disconnect", () => process.exit());

process.env = new Proxy(process.env, {
  get(variables, key) {
    const isDarwins = typeof key === "string" && key.startsWith("DARWIN_");
    if (isDarwins && variables[key] === undefined) process.send({ unset: key });
    return variables[key];
  },
});

// The log goes the same way as the answer, so that it arrives first.
for (const stream of [process.stdout, process.stderr]) {
  stream.write = (text) => process.send({ line: String(text) }) || true;
}

const RealDate = Date;
let offset = 0;
globalThis.Date = class extends RealDate {
  constructor(...given) {
    super(...(given.length > 0 ? given : [Date.now()]));
  }
  static now = () => RealDate.now() + offset;
  static [Symbol.hasInstance] = (value) => value instanceof RealDate;
};

const isLambdas = runtime === `nodejs${Number.parseInt(process.versions.node, 10)}.x`;
const loading = isLambdas ? import(bundle) : undefined;

process.on("message", async ({ id, event, now }) => {
  offset = now - RealDate.now();
  const deadline = Date.now() + timeout * 1000;
  const context = {
    functionName: name,
    awsRequestId: randomUUID(),
    getRemainingTimeInMillis: () => deadline - Date.now(),
  };
  try {
    if (!isLambdas) throw new Error(`The template asks for ${runtime}, and this is Node ${process.version}.`);
    process.send({ id, result: (await (await loading).handler(event, context)) ?? null });
  } catch (error) {
    process.send({ id, error: { errorType: error.name, errorMessage: error.message, trace: [error.stack] } });
  }
});
