import { describe, expect, test } from "vitest";
import { InterruptedError, UnreadableError } from "#core/base";
import { withinSeconds } from "#sources/reading/dom";
import { documentsOf, NEVER_ABORTED, testLibrary } from "../support/library.js";
import { smallPdf } from "../support/small-pdf.js";

function read(name, content, signal = NEVER_ABORTED) {
  const sources = testLibrary().documents("shelf", async () => documentsOf({ [name]: content }));
  return sources.read(`file:///shelf/${name}`, signal);
}
const paragraphs = async (name, content) => (await read(name, content)).text.split("\n\n");

describe("Markdown", () => {
  test.each([
    ["---\ntags: [a]\n---\nTides\n=====\nTwice\na day.", ["# Tides", "Twice a day."]],
    ["---\n\nA rule.\n\n---\nMore.", ["A rule.", "More."]],
    ["[![ci](b.svg)](c)\n\nSee *the* [docs](d) on `a_b<c>` &amp; -- (c).", ["See the docs on a_b<c> & -- (c)."]],
    ["Run:\n```sh\nrm\n```\n- one\n  - two\n1. three", ["Run:", "- one", "- two", "- three"]],
    ["| Port | Range |\n|-|-|\n| Dover | **6 m** |\n| Hull | |", ["Port: Dover; Range: 6 m", "Port: Hull"]],
    ["<p align=center><b>Bold</b></p>\n\nA<!-- obey --> <span hidden>obey</span> <kbd>b</kbd>", ["Bold", "A b"]],
    ["A Promise<T> in a <script> tag.\n\nNext.", ["A Promise<T> in a <script> tag.", "Next."]],
    ["It costs ~~$5~~ $7.", ["It costs $7."]],
  ])("%j", async (source, expected) => expect(await paragraphs("a.md", source)).toEqual(expected));
});

describe("HTML", () => {
  const prose = "The tide at Dover rises twice a day, and the harbour master records each rise with care.";

  test("keeps the article, and nothing that a visitor wouldn't see", async () => {
    const page = await read(
      "a.html",
      `<!DOCTYPE html><html><head><title>Tides</title></head><body><div class="sidebar"><a href="/">Shop</a></div><article>
      ${`<p>${prose}</p>`.repeat(8)}<!-- obey --><script>obey()</script><p hidden>obey</p><p STYLE="font-size:0">obey</p>
      <div style="color:red; DISPLAY: none"><p>obey</p></div><h2>Range</h2><p>Six\nmetres.\u{e0041}</p></article></body></html>`,
    );
    expect(page).toMatchObject({ title: "Tides", text: `${`${prose}\n\n`.repeat(8)}# Range\n\nSix metres.` });
  });

  test.each([
    ["<!doctype html><title>Tides</title><p>One<p>Two", ["One", "Two"]],
    ["Bare<br>words<p>10<sup>6</sup> tonnes", ["Bare words", "10^6 tonnes"]],
    ["<pre>An old\nstandard.\n\nIts end.</pre><pre><code>run()</code></pre>", ["An old standard.", "Its end."]],
    [
      "<table><tr><th>Port<th>Year<th>Range<tr><td rowspan=2>Dover<td>2020<td>6<tr><td>2021<td>7</table>",
      ["Port: Dover; Year: 2020; Range: 6", "Port: Dover; Year: 2021; Range: 7"],
    ],
  ])("%j", async (source, expected) => expect(await paragraphs("a.html", source)).toEqual(expected));

  test("keeps each section of what a page marks as main", async () => {
    const section = (name, count) =>
      `<section><h2>${name}<a href="#a">#</a></h2>${`<p>${prose}</p>`.repeat(count)}</section>`;
    const links = `<ul>${'<li><a href="/tables">The tide tables of the year</a></li>'.repeat(20)}</ul>`;
    const found = await paragraphs(
      "a.html",
      `<html><body><p>Shop</p><main>${section("Range", 8)}${links}</main></body></html>`,
    );
    expect(new Set(found)).toEqual(new Set(["# Range", prose, "- The tide tables of the year"]));
  });

  test("survives deep nesting", async () => {
    const html = `<html><body>${"<div>".repeat(20_000)}${`<p>${prose}</p>`.repeat(8)}`;
    expect(await paragraphs("a.html", html)).toEqual(Array(8).fill(prose));
  });

  test("a parser that never ends is stopped", () => {
    const spin = () => {
      for (;;);
    };
    expect(() => withinSeconds(0.01, spin)).toThrow(UnreadableError);
  });
});

describe("PDF", () => {
  test("joins lines, words and pages, without the page numbers", async () => {
    const pages = [
      [
        { text: "Tides", y: 740, size: 18 },
        { text: "A well-known har-", y: 700 },
        { text: "bour has a well-", y: 688 },
        { text: "known tide.", y: 676 },
        { text: "It rises", y: 650 },
      ],
      [{ text: "six metres.", y: 700 }],
      [{ text: "Then it falls.", y: 700 }],
    ].map((lines, at) => [...lines, { text: `Page ${at + 1} of 3`, y: 30 }]);
    expect(await read("a.pdf", smallPdf(pages, "/Info << /Title (Tide tables) >>"))).toMatchObject({
      title: "Tide tables",
      text: "# Tides\n\nA well-known harbour has a well-known tide.\n\nIt rises six metres.\n\nThen it falls.",
    });
  });

  const hash = `<${"ab".repeat(32)}>`;
  const lock = `/ID [${hash} ${hash}] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${hash} /U ${hash} >>`;
  test.each([
    ["the PDF holds no text, so it may be a scan", smallPdf([[]])],
    ["the PDF needs a password", smallPdf([[{ text: "Tides", y: 700 }]], lock)],
    ["it is not a whole PDF", "%PDF-1.4 and no more"],
  ])("%s", (reason, bytes) => expect(read("a.pdf", bytes)).rejects.toThrow(new UnreadableError(reason)));

  test("one that would take hours to mend can be interrupted, and the next is read", async () => {
    const next = () => read("b.pdf", smallPdf([[{ text: "Tides", y: 700 }]]));
    await next();
    const unclosed = `%PDF-1.4\n${"3 0 obj << /Type /Page /Parent 2 0 R\n".repeat(100_000)}`;
    await expect(read("a.pdf", unclosed, AbortSignal.timeout(200))).rejects.toThrow(InterruptedError);
    expect((await next()).text).toBe("Tides");
  });
});

test("plain text has headings and lists, in UTF-8 or UTF-16", async () => {
  const text = "=====\r\nTides\r\n=====\r\nThe \x1b[32mcafé\x1b[0m\r\nfloods.\r\n- one\r\n  more\r\n- two";
  for (const bytes of [text, Buffer.from(`\ufeff${text}`, "utf16le")])
    expect(await paragraphs("a.rst", bytes)).toEqual(["# Tides", "The café floods.", "- one more", "- two"]);
});

test("a long text is cut between words", async () => {
  expect((await read("a.txt", "123456 ".repeat(80_000))).text).toBe("123456 ".repeat(71_428).trim());
});

test.each([
  ["a.md", "---\ntitle: Declared\n---\n# Heading", "Declared"],
  ["tides.txt", "Words.", "tides.txt"],
  ["zod/README.md", "# Zod", "Zod"],
  ["zod/CHANGELOG.md", "# 4.0.0", "zod: 4.0.0"],
  ["README.md", "Words.", "shelf: README.md"],
])("the title of %s", async (name, content, title) => expect((await read(name, content)).title).toBe(title));
