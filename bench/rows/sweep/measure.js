// Times `darwin sweep` against a simulated model on loopback, which takes a fixed time over every call.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { REMOTE } from "#models/remote";
import { darwin, inTempFolder, writeFiles } from "../../folders.js";
import { serveModel } from "../../model-server.js";
import { sized } from "../../size.js";
import { ruleFor, simulatedReply, skillFiles } from "./simulated-skills.js";

/** A longer delay would hide more of Darwin's own work. */
const DELAY_MS = 300;
const THINGS = ["deadline", "owner", "region", "version", "audience"];

/** Each has one correction. In every third it mends only one of two failing assertions, so the editor is needed too. */
const SKILLS = Array.from({ length: sized(15, 2) }, (_, n) => {
  const checked = THINGS.slice(0, n < 4 ? 5 : 4);
  return { name: `report-${n + 1}`, checked, asked: checked.slice(n % 3 === 0 ? 2 : 1) };
});

async function simulatedModel() {
  const seen = { calls: 0, inFlight: 0, most: 0 };
  const { server, url } = await serveModel(async (prompts) => {
    seen.calls++;
    seen.most = Math.max(seen.most, ++seen.inFlight);
    const [[system, user]] = await Promise.all([prompts, setTimeout(DELAY_MS)]);
    seen.inFlight--;
    return simulatedReply(system, user);
  });
  const env = { DARWIN_MODEL: "openai:simulated", OPENAI_BASE_URL: url };
  return { server, seen, env };
}

/** @returns {Promise<import("../../figures.js").Figure[]>} */
export function measure() {
  return inTempFolder(async (root) => {
    for (const { name, checked, asked } of SKILLS) writeFiles(root, skillFiles(name, checked, asked));
    const today = new Date().toISOString().slice(0, 10);
    const entries = SKILLS.map(
      ({ name }) =>
        `## ${today}: No deadline [DARWIN: ${name}]\n- Error: It left out the deadline.\n- Fix/Rule: ${ruleFor("deadline")}\n`,
    );
    writeFiles(root, { "shared/ERRORS.md": entries.join("\n") });
    const { server, seen, env } = await simulatedModel();
    const { seconds, result } = await darwin(root, ["sweep"], env).finally(() => server.close());

    assert.equal(SKILLS.flatMap(({ checked }) => checked).length, sized(64, 10));
    assert.deepEqual(
      result.skills.map(({ verdict }) => verdict),
      SKILLS.map(() => "promoted"),
    );
    for (const { name, checked } of SKILLS) {
      const text = readFileSync(join(root, "skills", name, "SKILL.md"), "utf8");
      for (const thing of checked) assert.ok(text.includes(ruleFor(thing)), `${name} has no rule for the ${thing}`);
    }
    assert.equal(seen.calls, result.modelCalls);
    assert.equal(seen.most, REMOTE.concurrency, "the most calls in flight");
    return [
      {
        work: "A sweep of 15 skills and 64 assertions, on a simulated model",
        unit: "s",
        measured: seconds,
        beside: (seen.calls * DELAY_MS) / 1000 / REMOTE.concurrency,
        peer: `${seen.calls} calls × ${DELAY_MS} ms ÷ ${REMOTE.concurrency}`,
        target: { atMost: 1.3 },
      },
    ];
  });
}
