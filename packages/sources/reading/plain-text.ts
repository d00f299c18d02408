import { type Content, HEADING, ITEM } from "../content/content.js";

const UNDERLINE = /^([=~^*#+-])\1{2,}$/;
const BULLET = /^[-*+•]\s+/;
const NUMBERED = /^\d{1,2}[.)]\s/;
const MARKED_HEADING = /^(?:#{1,6}|={1,6})\s+/;
const LONGEST_HEADING = 100;

/** Knows the headings and lists that plain text, reStructuredText and AsciiDoc have in common. */
export function readPlainText(text: string): Content {
  const paragraphs: string[] = [];
  let lines: string[] = [];
  const flush = (prefix = ""): void => {
    if (lines.length > 0) paragraphs.push(prefix + lines.join(" "));
    lines = [];
  };
  for (const line of text.split(/[\n\f]/).map((each) => each.trim())) {
    const [first = ""] = lines;
    if (line === "") flush();
    else if (UNDERLINE.test(line)) flush(lines.length === 1 && first.length <= LONGEST_HEADING ? HEADING : "");
    else if (MARKED_HEADING.test(line) && lines.length === 0) paragraphs.push(line.replace(MARKED_HEADING, HEADING));
    else {
      // A wrapped sentence can also put "12." at the start of a line.
      const isItem = NUMBERED.test(line) && (line.startsWith("1.") || NUMBERED.test(first.slice(ITEM.length)));
      if (isItem || BULLET.test(line)) flush();
      lines.push(isItem ? ITEM + line : line.replace(BULLET, ITEM));
    }
  }
  flush();
  return { paragraphs };
}
