import { Readability } from "@mozilla/readability";
import { type Content, HEADING } from "../content/content.js";
import { type DomNode, parseVisible, withinSeconds } from "./dom.js";
import { paragraphsIn } from "./paragraphs.js";

const MAX_HTML_LENGTH = 5_000_000;
const PARSE_SECONDS = 10;
const ARTICLE_SECONDS = 5;
/** Readability recurses, and its time grows much faster than the depth. */
const MAX_ARTICLE_DEPTH = 100;
/** Readability's own threshold. Below it there is no clutter worth the risk of losing a sentence. */
const MIN_ARTICLE_LENGTH = 500;
/** Of a reference page Readability may keep only the longest section, so what the page marks as main then wins. */
const MIN_SHARE_OF_MAIN = 0.8;

/** The page's article, or all its visible text where none is found. */
export function readHtml(html: string): Content {
  const { document, depth, title, paragraphs, main } = withinSeconds(PARSE_SECONDS, () => {
    // Readability drops the attributes that hide an element, so what is hidden must go first.
    const { document, depth } = parseVisible(html.slice(0, MAX_HTML_LENGTH));
    const title = document.querySelector("title")?.textContent ?? undefined;
    const marked = document.querySelector("main, [role=main]");
    return { document, depth, title, paragraphs: paragraphsIn(document), main: marked ? paragraphsIn(marked) : [] };
  });
  const mayHoldArticle = depth <= MAX_ARTICLE_DEPTH && isLong(paragraphs) && document.querySelector("html > body");
  const article = mayHoldArticle ? articleIn(document) : [];
  const best = lengthOf(article) >= lengthOf(main) * MIN_SHARE_OF_MAIN ? article : main;
  // Readability takes out the main heading, which is the title of a page that declares none.
  const heading = paragraphs.find((each) => each.startsWith(HEADING))?.slice(HEADING.length);
  return { title: title?.trim() || heading, paragraphs: isLong(best) ? best : paragraphs };
}

function isLong(paragraphs: readonly string[]): boolean {
  return lengthOf(paragraphs) >= MIN_ARTICLE_LENGTH;
}

function lengthOf(paragraphs: readonly string[]): number {
  return paragraphs.reduce((sum, { length }) => sum + length, 0);
}

function articleIn(document: DomNode): string[] {
  try {
    return withinSeconds(ARTICLE_SECONDS, () => {
      const article = new Readability(document, { serializer: (node: DomNode) => node }).parse()?.content;
      return article ? paragraphsIn(article) : [];
    });
  } catch {
    return [];
  }
}
