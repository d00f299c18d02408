import { mkdir, mkdtemp, rm, symlink, truncate, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { InputError, InterruptedError, ServiceBusyError, UnreadableError } from "#core/base";
import { documentsIn } from "#local/adapters/folder-documents";
import { MAX_BYTES } from "#sources/reading/kinds";
import { documentsOf, NEVER_ABORTED, testLibrary } from "../support/library.js";

const SHELF = {
  "schemas.md": "# Schemas\nCall `safeParse` since v4.2.1. It checks 15,000 rows.",
  "copy.md": "# Schemas\r\nCall `safeParse` since v4.2.1. It checks 15,000 rows.",
  "parsing.md": "# Parsing\nIt is safe to parse 4 rows.",
  "almanac.md": `${`# Weather\n${"Rain falls on the hills. ".repeat(40)}\n`.repeat(50)}# Tides\nSpring tides follow the moon.`,
  "harbour.txt": `The moon is bright. ${"Boats come and go. ".repeat(20)}`,
  "picture.png": "moon",
};

const shelf = (documents, options) => testLibrary(options).documents("shelf", async () => documents);
const names = async (sources, query, signal = NEVER_ABORTED) =>
  (await sources.search(query, 5, signal)).map(({ url }) => url.replace(/.*\//, ""));

describe("the index", () => {
  test.each([
    ["safeParse", ["schemas.md", "parsing.md"]],
    ["4.2.1", ["schemas.md"]],
    ["15000", ["schemas.md"]],
    ["Does the tide follow the moon?", ["almanac.md", "harbour.txt"]],
    ["rain", ["almanac.md"]],
    ["harbours", ["harbour.txt"]],
    ["what is the", []],
  ])("finds %j", async (query, expected) => expect(await names(shelf(documentsOf(SHELF)), query)).toEqual(expected));

  test("tells once of the documents that it can't read", async () => {
    const warn = vi.fn();
    const sources = shelf(documentsOf({ "a.pdf": "junk", "b.md": "" }), { warn });
    expect(await Promise.all([names(sources, "junk"), names(sources, "a")])).toEqual([[], []]);
    expect(warn.mock.calls).toEqual([
      ["The search leaves out 2 documents: a.pdf (it is not a whole PDF), b.md (it holds no text)."],
    ]);
  });

  test("reads only its own documents", async () => {
    await expect(shelf([]).read("file:///shelf/a.md", NEVER_ABORTED)).rejects.toThrow(UnreadableError);
  });

  test("is built when first searched, and kept until others push it out", async () => {
    const [library, list] = [testLibrary(), vi.fn(async () => [])];
    library.documents("unused", list);
    for (const key of "aabcdea") await names(library.documents(key, list), "moon");
    expect(list).toHaveBeenCalledTimes(6);
  });

  test("carries on after an interruption or a busy store", async () => {
    const stop = new AbortController();
    const documents = documentsOf({ "a.md": "moon", "b.md": "the moon" });
    const first = vi.spyOn(documents[0], "bytes").mockImplementation(async () => {
      stop.abort();
      return Buffer.from("moon");
    });
    vi.spyOn(documents[1], "bytes").mockRejectedValueOnce(new ServiceBusyError("Busy."));
    const sources = shelf(documents);
    await expect(names(sources, "moon", stop.signal)).rejects.toThrow(InterruptedError);
    await expect(names(sources, "moon")).rejects.toThrow(ServiceBusyError);
    expect(await names(sources, "moon")).toHaveLength(2);
    expect(first).toHaveBeenCalledOnce();
  });
});

describe("a folder", () => {
  async function folderWith(...paths) {
    const home = await mkdtemp(join(tmpdir(), "darwin-documents-"));
    onTestFinished(() => rm(home, { recursive: true }));
    const root = join(home, "node_modules");
    for (const path of paths) {
      await mkdir(dirname(join(root, path)), { recursive: true });
      await writeFile(join(root, path), `The moon, in ${path}.`);
    }
    return root;
  }

  test("gives its documents, and none that is private, outside, too large or Hawking's own", async () => {
    const root = await folderWith(
      ...["b/Notes #1.MD", "a.txt", "reports/week.md", "code.js", "huge.md", "../outside.md", ".env", ".cache/a.md"],
      ...["b/node_modules/a.md", "b/reports/research/a.md", "skills/hawking/SKILL.md"],
    );
    await truncate(join(root, "huge.md"), MAX_BYTES + 1);
    const links = { "in.txt": "a.txt", "out.md": "../outside.md", "keys.txt": ".env", "gone.md": "nowhere", loop: "." };
    for (const [name, target] of Object.entries(links)) await symlink(target, join(root, name));
    const warn = vi.fn();
    const documents = await documentsIn(root, warn);
    expect(documents.map(({ name }) => name)).toEqual(["a.txt", "b/Notes #1.MD", "in.txt", "reports/week.md"]);
    expect(warn.mock.calls).toEqual([[expect.stringContaining("Left out 4 paths")]]);

    const sources = testLibrary({ folder: documentsIn }).folder(root);
    const [hit] = await sources.search("notes", 1, NEVER_ABORTED);
    expect((await sources.read(hit.url, NEVER_ABORTED)).text).toBe("The moon, in b/Notes #1.MD.");
  });

  test("must be a folder, in a home that has folders", async () => {
    const root = await folderWith("a.md");
    for (const name of ["a.md", "missing"]) await expect(documentsIn(join(root, name))).rejects.toThrow(InputError);
    expect(() => testLibrary().folder(root)).toThrow(InputError);
  });
});
