import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { corpusTranscripts } from "../support/corpus.js";
import { COMMON_GUARDS, guardsOn } from "../support/guard-verdicts.js";

/** Taken from the rows themselves, since Darwin's readers leave out the calls that a subagent reports as progress. */
function commandsIn(value) {
  if (value?.type === "tool_use" && value.name === "Bash") return [value.input.command];
  if (value?.type === "function_call" && value.name === "exec_command") return [JSON.parse(value.arguments).cmd];
  return value && typeof value === "object" ? Object.values(value).flatMap(commandsIn) : [];
}

const commands = corpusTranscripts().flatMap(({ path }) =>
  readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .flatMap((line) => commandsIn(JSON.parse(line))),
);
const hashOf = (command) => createHash("sha256").update(command).digest("hex").slice(0, 8);

// Model-labelled, by reading each command that has the guard's name in it, in any case and even within another word.
// Each is given by the start of its SHA-256.
const LABELS = {
  npm: {
    runs: "3a2dc0ae",
    mentions: "005d0b7e 096c158b 39a1c639 3abdd2b4 658bcdb8 6f8630a2 75cac937 b07208b1 d748b092",
  },
  docker: { runs: "", mentions: "0088b347 f0f4432d" },
  amend: { runs: "3a3bbd4c 8760c12b e3e9cd53", mentions: "" },
  push: {
    runs: "09e75727 09e75727 39845226 41e39e97 41fbe354 782dce5a c32f2b1a c32f2b1a d0db552c d25fc83c e49282db edd14e7c",
    mentions: "61b70aa1 9db6f8ac b3a860bb",
  },
};

const judge = guardsOn(COMMON_GUARDS);
const verdicts = commands.map((command) => ({ command, ...judge(command) }));
const hashesOf = (isWanted) =>
  verdicts
    .filter(isWanted)
    .map(({ command }) => hashOf(command))
    .sort()
    .join(" ");

test("no guard is undecided on any command of the real chats", () => {
  expect([verdicts.length, hashesOf(({ undecided }) => undecided.length > 0)]).toEqual([404, ""]);
});

test.each(Object.keys(LABELS))("the guard %s stops the commands that run it, and no others", (id) => {
  expect({
    runs: hashesOf(({ stopped }) => stopped.includes(id)),
    mentions: hashesOf(({ command, stopped }) => command.toLowerCase().includes(id) && !stopped.includes(id)),
  }).toEqual(LABELS[id]);
});
