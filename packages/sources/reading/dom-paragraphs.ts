import { oneLine } from "#core/text";
import { HEADING, ITEM, MAX_TEXT_LENGTH } from "../content/content.js";
import { attribute, type DomNode, isUnseen, TEXT_NODE, visit } from "./dom.js";
import { tableRows } from "./dom-tables.js";
import { BLOCKS, gapBefore, textIn } from "./dom-text.js";

export function paragraphsIn(root: DomNode): string[] {
  const paragraphs: string[] = [];
  let text = "";
  let headings = 0;
  let items = 0;
  let length = 0;
  const add = (paragraph: string): void => {
    paragraphs.push(paragraph);
    length += paragraph.length;
  };
  const flush = (): void => {
    const line = oneLine(text);
    if (line !== "") add((headings > 0 ? HEADING : items > 0 ? ITEM : "") + line);
    text = "";
  };
  const enter = (node: DomNode): boolean => {
    if (length > MAX_TEXT_LENGTH) return false;
    if (node.nodeType === TEXT_NODE) text += node.textContent;
    const tag = node.localName;
    if (tag === undefined || tag === "title" || isNavigation(node) || isUnseen(node)) return false;
    if (BLOCKS.has(tag)) flush();
    if (isHeading(node)) headings++;
    if (tag === "li") items++;
    text += gapBefore(node);
    const whole = tag === "pre" ? preformatted(node) : tag === "table" ? tableRows(node) : undefined;
    for (const paragraph of whole ?? []) add(oneLine(paragraph));
    return whole === undefined;
  };
  visit(root, enter, (node) => {
    if (BLOCKS.has(node.localName ?? "")) flush();
    if (isHeading(node)) headings--;
    if (node.localName === "li") items--;
  });
  flush();
  return paragraphs;
}

/** A menu, or the mark that links a heading to itself. */
function isNavigation(node: DomNode): boolean {
  if (node.localName === "a") return /^[#¶§]$/.test(node.textContent ?? "");
  return node.localName === "nav" || attribute(node, "role") === "navigation";
}

function isHeading({ localName = "" }: DomNode): boolean {
  return /^h[1-6]$/.test(localName);
}

/** Code is dropped, but standards and mail archives keep their prose in <pre>. */
function preformatted(pre: DomNode): string[] {
  return pre.querySelector("code") ? [] : textIn(pre).split(/\n[ \t]*\n/);
}
