import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { columns, fitTables } from "#cli/screen/tables";
import { widthOf } from "#cli/screen/width";
import { ERRORS, entry, skillFiles, workspace } from "../support/workspace.js";

const red = (text) => `\x1b[31m${text}\x1b[39m`;

test.each([
  ["plain", 5],
  ["日本語。", 8],
  ["한글", 4],
  ["ｶﾅ", 2],
  ["e\u0301", 1],
  ["👩‍👩‍👧", 2],
  ["🇳🇴", 2],
  ["⚠️", 2],
  ["→ ©", 3],
  [red("赤"), 2],
])("%s takes %i columns", (text, width) => expect(widthOf(text)).toBe(width));

test("columns line up whatever their cells hold", () => {
  const rows = [
    ["日本語", "a"],
    [red("✅"), "b\nc"],
    ["x\ty", "d"],
  ];
  expect(fitTables(columns(rows), undefined)).toEqual(["日本語  a", `${red("✅")}      b`, "        c", "x y     d"]);
});

test("a colour ends with each line of a cell that is wrapped", () => {
  expect(fitTables(columns([[red("one two"), "three"]]), 10)).toEqual([`${red("one")}  three`, red("two")]);
});

test("a narrow terminal loses no text and splits no id, and a pipe keeps each row on one line", async () => {
  const fix = `${"数字には必ず出典と日付を付けること。".repeat(4)} Say where each figure is from.`;
  const ws = workspace({ ...skillFiles(), ...skillFiles("調査"), [ERRORS]: entry("2026-03-29", "No source.", fix) });
  await ws.run();
  const letters = (text) => [...stripVTControlCharacters(text).replace(/\s/g, "")].sort().join("");
  for (const command of ["status --all", "history", "rules"]) {
    ws.terminal = {};
    const piped = (await ws.darwin(...command.split(" "))).stdout;
    if (command === "rules") expect(piped).toContain(fix);
    for (const width of [80, 60, 40]) {
      ws.terminal = { isTTY: true, columns: width };
      const { stdout } = await ws.darwin(...command.split(" "));
      expect(stdout.split("\n").filter((line) => widthOf(line) > width)).toEqual([]);
      expect(letters(stdout)).toBe(letters(piped));
      for (const id of piped.match(/\b[tr]-\w{12}/g)) expect(stdout).toContain(id);
    }
  }
});

test("a diff is coloured on a terminal or when forced, and never under NO_COLOR", async () => {
  const ws = workspace({ ...skillFiles(), [ERRORS]: entry("2026-03-29", "No source.", "Name the source.") });
  await ws.run();
  const usual = ws.env;
  for (const [isTTY, env, isColoured] of [
    [true, {}, true],
    [false, {}, false],
    [true, { NO_COLOR: "1" }, false],
    [true, { TERM: "dumb" }, false],
    [true, { FORCE_COLOR: "0" }, false],
    [false, { FORCE_COLOR: "1" }, true],
    [false, { FORCE_COLOR: "1", NO_COLOR: "1" }, false],
  ]) {
    Object.assign(ws, { env: { ...usual, ...env }, terminal: { isTTY } });
    const { stdout } = await ws.darwin("diff");
    expect([stdout.includes("\x1b[32m+- Name the source."), stdout.includes("\x1b")]).toEqual([isColoured, isColoured]);
    expect((await ws.darwin("diff", "--json")).stdout).not.toContain("\x1b");
  }
});
