import MarkdownIt, { type Token } from "markdown-it";
import { createElement, Fragment, type ReactNode } from "react";

// No rule for links, images or HTML is on, so those stay the text that they were written as.
const parser = new MarkdownIt("zero").enable([
  "heading",
  "list",
  "blockquote",
  "emphasis",
  "backticks",
  "escape",
  "entity",
]);

const CITATION = /\[Source: ([^,\]]*), (\S+), (\d{4}-\d\d-\d\d)\]/;

interface MarkdownProps {
  text: string;
  /** Draws a citation, given its source's name and the words before it. */
  cite(citation: string, name: string, lead: string): ReactNode;
}

export function Markdown({ text, cite }: MarkdownProps): ReactNode {
  function withCitations(words: string): ReactNode[] {
    const found = CITATION.exec(words);
    if (!found) return [words];
    const [[citation, name = ""], lead] = [found, words.slice(0, found.index)];
    return [lead, cite(citation, name, lead), ...withCitations(words.slice(found.index + citation.length))];
  }

  function render(tokens: readonly Token[]): ReactNode[] {
    const open: ReactNode[][] = [[]];
    for (const token of tokens) {
      if (token.nesting === 1) open.push([]);
      else {
        const node = token.nesting === -1 ? closed(token, open.pop() ?? []) : leaf(token);
        open.at(-1)?.push(node);
      }
    }
    return open[0] ?? [];
  }

  function leaf({ type, content, children }: Token): ReactNode {
    if (type === "code_inline") return <code>{content}</code>;
    return createElement(Fragment, null, ...(type === "inline" ? render(children ?? []) : withCitations(content)));
  }

  return createElement("div", { className: "prose" }, ...render(parser.parse(text, {})));
}

function closed({ tag, hidden }: Token, children: readonly ReactNode[]): ReactNode {
  return createElement(hidden ? Fragment : tag, null, ...children);
}
