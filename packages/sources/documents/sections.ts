import { HEADING } from "../content/content.js";

const SECTION_LENGTH = 1500;
/** A shorter section would outrank the others for its shortness alone, so it runs on into the next. */
const SHORTEST_SECTION = 300;

export interface Section {
  heading: string;
  body: string;
}

export function sectionsOf(text: string): Section[] {
  const sections: Section[] = [];
  let section: Section | undefined;
  let lastHeading = "";
  for (const paragraph of text.split("\n\n")) {
    const isHeading = paragraph.startsWith(HEADING);
    for (const piece of paragraph.match(new RegExp(`.{1,${SECTION_LENGTH}}\\S{0,100}`, "g")) ?? []) {
      if (!section || section.body.length >= (isHeading ? SHORTEST_SECTION : SECTION_LENGTH)) {
        section = { heading: isHeading ? "" : lastHeading, body: "" };
        sections.push(section);
      }
      if (isHeading) lastHeading = piece;
      section[isHeading ? "heading" : "body"] += ` ${piece}`;
    }
  }
  return sections;
}
