import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { serveHub } from "../../../test/support/hub.js";
import { toyModelFiles } from "../../../test/support/toy-model.js";
import { scratchFolder } from "../../../test/support/workspace.js";
import { localModel } from "./local-model.js";

const { signal } = new AbortController();
const REQUEST = { system: "Be brief.", user: "Hello", maxTokens: 16, signal };

function open(id, env) {
  const tasks = new Set();
  const model = localModel(id, { env, signal, progress: { update: (task) => tasks.add(task), warn() {} } });
  onTestFinished(() => model.close());
  return { model, tasks };
}

async function hubWith(files, tamper) {
  const hub = await serveHub(files, tamper);
  const cache = scratchFolder();
  return {
    ...hub,
    env: { HF_ENDPOINT: hub.url, DARWIN_CACHE_DIR: cache },
    folder: join(cache, "models", "toy--model"),
  };
}

test("safetensors are downloaded with progress, converted and run, and need no network after that", async () => {
  const hub = await hubWith(toyModelFiles());
  const { model, tasks } = open("toy/model", hub.env);
  expect(await model.complete(REQUEST)).toMatchObject({ text: "ok", incomplete: null });
  expect([...tasks]).toEqual(["Downloading toy/model", "Preparing the model"]);
  expect(readdirSync(hub.folder)).toEqual(["model.gguf"]);
  expect((await model.complete({ ...REQUEST, maxTokens: 1 })).incomplete).toBe("max_tokens");
  await expect(model.complete({ ...REQUEST, user: "x".repeat(2000) })).rejects.toThrow("the model reads 1024");

  hub.close();
  const gguf = join(hub.folder, "model.gguf");
  const ggufHub = await hubWith({ "toy-f16.gguf": Buffer.from("not chosen"), "toy-Q8_0.gguf": readFileSync(gguf) });
  for (const [id, env] of [
    ["toy/model", hub.env],
    [gguf, {}],
    ["toy/model", ggufHub.env],
  ]) {
    expect((await open(id, env).model.complete(REQUEST)).text).toBe("ok");
  }
});

test("a download that was cut short carries on where it stopped", async () => {
  const files = toyModelFiles();
  const hub = await hubWith(files);
  mkdirSync(hub.folder, { recursive: true });
  writeFileSync(join(hub.folder, "model.safetensors.partial"), files["model.safetensors"].subarray(0, 1000));
  expect((await open("toy/model", hub.env).model.complete(REQUEST)).text).toBe("ok");
  expect(hub.requests.at(-1).headers.range).toBe("bytes=1000-");
});

test("a download that arrives damaged is thrown away", async () => {
  const hub = await hubWith({ "toy.gguf": Buffer.from("whole") }, () => Buffer.from("wh0le"));
  await expect(open("toy/model", hub.env).model.ready()).rejects.toThrow("toy.gguf arrived damaged");
  expect(readdirSync(hub.folder)).toEqual([]);
});

test("a model that can't be converted is refused before its weights are fetched", async () => {
  const hub = await hubWith({ ...toyModelFiles(), "config.json": Buffer.from('{"model_type":"gpt2"}') });
  await expect(open("toy/model", hub.env).model.ready()).rejects.toThrow("name a GGUF build");
  expect(hub.requests.filter(({ url }) => url.endsWith("safetensors"))).toEqual([]);
});
