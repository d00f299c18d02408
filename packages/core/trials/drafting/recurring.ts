import { keywordsIn, stem, topicsOf } from "#core/text";
import { MAX_NAME_LENGTH } from "#core/workspace";

const RECURS = 3;
/** What follows these in a request is its material, which differs each time. */
const LEADING_WORDS = 10;
const SHARED_TOPICS = 2;
/** Of a typical member's topics, the share that the group must have in common. */
const SHARED_PART = 1 / 4;
const NAME_WORDS = 4;

/** Words that requests of every kind have. */
const GENERIC = new Set(
  topicsOf(`write draft make create generate prepare put together take look check find show tell fix add run keep send
  sure see know think try start go come work thing something way good great nice new short brief long little few last next
  first latest today tomorrow yesterday week morning afternoon evening now hey claude agent assistant help okay right
  kannst du bitte mir mich ich der die das den ein eine einen und für mit von zu la le les el los las de del des un une una
  que por para en et y puedes peux tu favor`),
);
/** A request that opens with one of these is a kind of task, whatever follows. */
const WHOLE_TASKS = topicsOf("translate summarise proofread transcribe paraphrase");

export interface Ask {
  text: string;
}

export interface Recurring<Each extends Ask> {
  /** What they all have in common. */
  topics: string[];
  members: Each[];
}

/** The groups of three or more that ask for the same thing, largest first. The same request in other words is missed. */
export function findRecurring<Each extends Ask>(asks: readonly Each[]): Recurring<Each>[] {
  const topics = new Map(asks.map((ask) => [ask, leadingTopics(ask.text)]));
  const byWords = new Map<string, Each[]>();
  for (const [ask, own] of topics) {
    const pairs = own.flatMap((first, index) => own.slice(index + 1).map((second) => [first, second].sort().join(" ")));
    for (const key of [...pairs, ...own.slice(0, 1).filter((topic) => WHOLE_TASKS.includes(topic))]) {
      const sharing = byWords.get(key) ?? [];
      byWords.set(key, sharing);
      sharing.push(ask);
    }
  }

  const taken = new Set<Each>();
  const groups: Recurring<Each>[] = [];
  for (const sharing of [...byWords.values()].sort((a, b) => b.length - a.length)) {
    const members = sharing.filter((ask) => !taken.has(ask));
    if (members.length < RECURS) continue;
    const lists = members.map((ask) => topics.get(ask) ?? []);
    const shared = (lists[0] ?? []).filter((topic) => lists.every((list) => list.includes(topic)));
    const typical = lists.map(({ length }) => length).sort((a, b) => a - b)[Math.floor(lists.length / 2)] ?? 0;
    if (shared.length >= SHARED_TOPICS && shared.length < typical * SHARED_PART) continue;
    groups.push({ topics: shared, members });
    for (const ask of members) taken.add(ask);
  }
  return groups;
}

/** Whether a skill's name and description, or an earlier group's topics, are about the same thing. */
export function covers(known: readonly string[], topics: readonly string[]): boolean {
  const shared = topics.filter((topic) => known.includes(topic)).length;
  const needed =
    known.length === 1 && WHOLE_TASKS.includes(known[0] ?? "") ? 1 : Math.min(SHARED_TOPICS, topics.length);
  return shared >= needed && (shared * 2 >= topics.length || shared * 2 >= known.length);
}

/** A valid skill name, from the words that the group has in common. The specification allows no combining marks. */
export function nameFor({ topics, members }: Recurring<Ask>): string {
  const words = keywordsIn(members[0]?.text ?? "");
  const name = topics
    .slice(0, NAME_WORDS)
    .map((topic) => (words.find((word) => stem(word) === topic) ?? topic).replaceAll("'", ""))
    .filter((word) => /^[\p{L}\d]+$/u.test(word))
    .join("-");
  return name.slice(0, MAX_NAME_LENGTH - 4).replace(/-$/, "") || "new-skill";
}

function leadingTopics(text: string): string[] {
  const specific = (part: string): string[] => topicsOf(part).filter((topic) => !GENERIC.has(topic));
  const prose = text.replace(/\bhttps?:\/\/\S+/g, " ");
  const leading = specific(prose.split(/:\s|\n|```/)[0] ?? "");
  return (leading.length > 0 ? leading : specific(prose)).slice(0, LEADING_WORDS);
}
