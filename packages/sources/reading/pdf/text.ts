import { getDocumentProxy } from "unpdf";
import { z } from "zod";
import { UnreadableError } from "#core/base";
import { type Content, MAX_TEXT_LENGTH } from "../../content/content.js";
import { type Line, paragraphsFrom } from "./paragraphs.js";

const MAX_PAGES = 300;
/** PDF.js prints its warnings, and standard output may be carrying JSON or MCP. */
const ERRORS_ONLY = 0;

const Info = z.object({ Title: z.string() });
/** What word processors fill in when the author gives no title. */
const NO_TITLE = /^untitled|^microsoft \w+ - |\.(?:docx?|pdf|dvi|tex|indd)$/i;

// PDF.js names `Iterator` as it loads, and Node 20 lacks it. Reading text calls none of its methods, so an empty one does.
if (!("Iterator" in globalThis)) Reflect.set(globalThis, "Iterator", class {});

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

/** This PDF.js has no `eval`, and a document's scripts run only in its viewer. */
export async function contentOfPdf(bytes: Uint8Array): Promise<Content> {
  const pdf = await getDocumentProxy(bytes, { verbosity: ERRORS_ONLY }).catch((error: unknown) => {
    const isLocked = error instanceof Error && error.name === "PasswordException";
    throw new UnreadableError(isLocked ? "the PDF needs a password" : "it is not a whole PDF", { cause: error });
  });
  try {
    const pages: Line[][] = [];
    let length = 0;
    while (pages.length < Math.min(pdf.numPages, MAX_PAGES) && length < MAX_TEXT_LENGTH) {
      const lines = await linesOn(pdf, pages.length + 1);
      pages.push(lines);
      for (const { text } of lines) length += text.length;
    }
    if (length === 0) throw new UnreadableError("the PDF holds no text, so it may be a scan");
    const title = Info.safeParse((await pdf.getMetadata()).info).data?.Title;
    return { title: NO_TITLE.test(title ?? "") ? undefined : title, paragraphs: paragraphsFrom(pages) };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

async function linesOn(pdf: Pdf, pageNumber: number): Promise<Line[]> {
  const page = await pdf.getPage(pageNumber);
  const lines: Line[] = [];
  let line: Line | undefined;
  for (const item of (await page.getTextContent()).items) {
    if (!("str" in item)) continue;
    const y = Number(item.transform[5]);
    if (line && item.str.trim() !== "" && Math.abs(y - line.y) > Math.max(line.size, item.height)) line = undefined;
    if (line) {
      // Run together, a raised digit and the figure before it would read as another figure.
      const isRaised = item.height < line.size && y - line.y > line.size / 4 && /^[-−\d]/.test(item.str);
      line.text += isRaised ? `^${item.str}` : item.str;
      if (item.height > line.size) Object.assign(line, { y, size: item.height });
    } else if (item.str.trim() !== "") {
      line = { text: item.str, y, size: item.height };
      lines.push(line);
    }
    if (item.hasEOL) line = undefined;
  }
  page.cleanup();
  return lines.map((each) => ({ ...each, text: each.text.trim() }));
}
