import fc from "fast-check";
import { expect, test } from "vitest";
import { addRules } from "#core/memory";
import { awkwardText, SEEDED } from "../../../test/support/arbitraries.js";
import { showsEdit, undoEdit } from "./undo.js";

test("rules added to any skill come out again exactly, around a line that a person added above", () => {
  const skill = fc.tuple(
    awkwardText,
    fc.constantFrom("", "\n\n## Rules\n\n* One.\n\n"),
    awkwardText,
    fc.constantFrom("\n", "\r\n"),
  );
  fc.assert(
    fc.property(skill, ([start, rules, end, ending]) => {
      const before = `Title\n${start}${rules}${end}`.replaceAll("\n", ending);
      const after = addRules(before, ["Cite sources.", "Give dates."]);
      const later = (text) => `Mine.${ending}${text}`;
      expect([showsEdit(before, after, later(after)), showsEdit(before, after, later(before))]).toEqual([true, false]);
      expect(undoEdit(before, after, later(after))).toBe(later(before));
    }),
    SEEDED,
  );
});

test.each([
  ["a changed line", "a\nb\nc\n", "a\nB\nc\n", "z\na\nB\nc\n", "z\na\nb\nc\n"],
  ["a removed line", "a\nb\nc\n", "a\nc\n", "a\nc\nz\n", "a\nb\nc\nz\n"],
  ["a line that a person moved", "a\nb\nc\n", "a\nb\nc\nnew\n", "new\na\nb\nc\n", "a\nb\nc\n"],
  ["a line that a person changed", "a\n", "a\nnew\n", "a\nnewer\n", null],
  ["a removal whose neighbours are gone", "a\nb\nc\n", "a\nc\n", "z\n", null],
])("undoing %s", (_, before, after, current, expected) => {
  expect(undoEdit(before, after, current)).toBe(expected);
});
