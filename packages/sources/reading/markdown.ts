import MarkdownIt from "markdown-it";
import { z } from "zod";
import { parseYaml } from "#core/text";
import type { Content } from "../content/content.js";
import { parseVisible, withinSeconds } from "./dom.js";
import { paragraphsIn } from "./paragraphs.js";

const PARSE_SECONDS = 10;
/** The first line must look like a setting, as a document may also open with a rule. */
const FRONT_MATTER =
  /^\s*(---|\+\+\+)[ \t]*\n(?=(?:#.*\n)*[\w"'-]+[ \t]*[:=])(.*(?:\n.*)*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|$)/;
const TAGS_LEFT_OPEN = /^(?:a|b|i|p|br|hr|img|wbr|li|td|tr|div|span|input|source|details|summary)$/;
const FrontMatter = z.object({ title: z.string() });

/** Where each piece of a paragraph last stands, so that a paragraph of tags is searched once. */
const lastPlaces = new WeakMap<object, Map<string, number>>();

const markdown = new MarkdownIt({ html: true });
const { rules } = markdown.renderer;
rules.fence = () => "<hr>";
rules.image = () => "";
// Struck-out words would read as if they still held.
rules.s_open = () => "<s hidden>";
rules.code_block = (tokens, index) => `<pre>${markdown.utils.escapeHtml(tokens[index]?.content ?? "")}</pre>`;
// The <T> of Promise<T> is a word, and a <script> that is only mentioned would swallow the rest of the file.
rules.html_inline = (tokens, index) => {
  const html = tokens[index]?.content ?? "";
  const name = /^<([a-z][\w-]*)/i.exec(html)?.[1]?.toLowerCase();
  if (name === undefined || TAGS_LEFT_OPEN.test(name) || html.endsWith("/>")) return html;
  const places = lastPlaces.get(tokens) ?? new Map(tokens.map(({ content }, at) => [content.toLowerCase(), at]));
  lastPlaces.set(tokens, places);
  return (places.get(`</${name}>`) ?? 0) > index ? html : markdown.utils.escapeHtml(html);
};

/** By way of HTML, so that the tables and hidden elements written in it are read like any others. */
export function readMarkdown(text: string): Content {
  return withinSeconds(PARSE_SECONDS, () => {
    const [frontMatter = "", , settings = ""] = FRONT_MATTER.exec(text) ?? [];
    // Text pasted from a page has no-break spaces where Markdown wants plain ones.
    const html = markdown.render(text.slice(frontMatter.length).replaceAll("\u00a0", " "));
    const { document } = parseVisible(`<html><body>${html}</body></html>`);
    return { title: titleIn(settings), paragraphs: paragraphsIn(document) };
  });
}

function titleIn(settings: string): string | undefined {
  try {
    const yaml = parseYaml(settings, { logLevel: "error", prettyErrors: false });
    return yaml.errors.length > 0 ? undefined : FrontMatter.safeParse(yaml.toJS()).data?.title;
  } catch {
    return undefined;
  }
}
