import { byRelevance, HIDDEN } from "#core/text";
import { givesOrders, isOrder } from "./orders.js";
import { sentencesIn } from "./words.js";

const LONGEST_PASSAGE = 700;
const LONGEST_LEAD = 300;
const MOST_SENTENCES = 6;
const SHORTEST_PASSAGE = 20;
/** Of one page, for one question. It fits the smallest model's context. */
const SHOWN_CHARACTERS = 2400;
const MOST_SHOWN = 12;

/** Sentences that follow each other in one paragraph. Joined again, they are that stretch of the page exactly. */
export interface Passage {
  heading: string;
  /** For an item of a list, the sentence that leads into the list, which may reverse its meaning. */
  lead: string;
  sentences: string[];
  joiner: "" | " ";
}

export function textOf({ lead, sentences, joiner }: Passage): string {
  return `${lead} ${sentences.join(joiner)}`.trim();
}

/** The parts of a page that have most to do with `wanted`, in the page's order. */
export function passagesAbout(wanted: string, page: string): Passage[] {
  const all = passagesOf(page).filter((passage) => textOf(passage).length >= SHORTEST_PASSAGE);
  const ranked = byRelevance(wanted, all, (passage) => `${passage.heading} ${textOf(passage)}`);
  if (!ranked.some(({ score }) => score > 0)) return [];
  const shown = new Set<Passage>();
  let room = SHOWN_CHARACTERS;
  for (const { item: passage } of ranked.slice(0, MOST_SHOWN)) {
    room -= textOf(passage).length;
    if (room >= 0) shown.add(passage);
  }
  return all.filter((passage) => shown.has(passage));
}

function passagesOf(page: string): Passage[] {
  const passages: Passage[] = [];
  let [heading, leadIn] = ["", ""];
  for (const line of page.split(/\n+/)) {
    const [paragraph, isItem] = [line.replace(/^- /, ""), line.startsWith("- ")];
    const lead = isItem ? leadIn : "";
    if (!isItem)
      leadIn = line.endsWith(":") ? (sentencesIn(line.replace(/^# /, "")).at(-1) ?? "").slice(-LONGEST_LEAD) : "";
    if (givesOrders(line) || isOrder(lead) || givesOrders(lead)) continue;
    if (line.startsWith("# ")) {
      heading = line.slice(2, 200);
      continue;
    }
    const joiner = /[。！？]\S/.test(paragraph) ? "" : " ";
    let open: Passage | undefined;
    for (const sentence of sentencesIn(paragraph)) {
      // A sentence with a secret taken out is no longer what the source says.
      if (sentence.length > LONGEST_PASSAGE || sentence.includes(HIDDEN) || isOrder(sentence)) {
        open = undefined;
        continue;
      }
      const longer = open && [...open.sentences, sentence].join(joiner);
      const fits = open && longer && longer.length <= LONGEST_PASSAGE && open.sentences.length < MOST_SENTENCES;
      if (open && fits && paragraph.includes(longer)) open.sentences.push(sentence);
      else {
        open = { heading, lead, sentences: [sentence], joiner };
        passages.push(open);
      }
    }
  }
  return passages;
}
