import { MAX_REQUEST_LENGTH } from "#core/records";
import {
  asData,
  DATA_WARNING,
  disagreements,
  type Findings,
  type Inquiry,
  interleave,
  type Pair,
  plainDisagreements,
  type ResearchContext,
  whyNoModel,
  writingInstructions,
} from "#core/research";
import {
  type AnswerLine,
  type AnswerSources,
  type CheckedAnswer,
  type Claim,
  checkAnswer,
  citationOf,
  isSameClaim,
  withoutRepeats,
} from "#core/research/checking";

const MOST_LISTED = 30;
/** So that the request can become a case of the writing skill. */
const ROOM_FOR_CLAIMS = MAX_REQUEST_LENGTH - 3000;

export interface Composed {
  findings: Findings;
  answer: AnswerLine[];
  /** What the writer was asked. Null if it wasn't. */
  request: string | null;
}

/** Joins what the inquiries found, compares the sources, has the answer written and checks it. */
export async function compose(
  context: ResearchContext,
  asked: readonly Inquiry[],
  otherSide: Inquiry,
): Promise<Composed> {
  const { question, plan } = context.research;
  const all = [...asked, otherSide];
  const claims = withoutRepeats(all.flatMap((each) => each.claims));
  const placesOf = (inquiry: Inquiry): number[] => [
    ...new Set(inquiry.claims.map((own) => claims.findIndex((claim) => isSameClaim(claim, own))).filter((i) => i >= 0)),
  ];
  const subQuestions = asked.map((inquiry, index) => ({
    question: plan?.subQuestions[index] ?? "",
    covered: inquiry.missing === null,
    searches: inquiry.searches,
    claims: placesOf(inquiry),
  }));
  const counterArguments = placesOf(otherSide);
  const missing = [
    plan?.shortfall,
    ...asked.map((each, index) => each.missing && `${plan?.subQuestions[index]} ${each.missing}`),
    counterArguments.length === 0 && `There is no counter-argument. ${otherSide.missing}`,
  ].filter((each) => typeof each === "string");
  const unverified = all.flatMap((each) => each.unverified);

  let [pairs, answer, request]: [Pair[], AnswerLine[], string | null] = [plainDisagreements(claims), [], null];
  if (claims.length > 0) {
    try {
      pairs = await disagreements(context, claims);
      const inTurn = [counterArguments, ...pairs, ...subQuestions.map((each) => each.claims)];
      const user = requestFor(question, claims, fitting(claims, inTurn), counterArguments, pairs);
      const checked = await write(context, user, { question, claims, against: counterArguments });
      [answer, request] = [checked.lines, user];
      unverified.push(...checked.unverified);
      if (answer.length === 0) missing.push("There is no answer. Nothing that the model wrote passed the checks.");
    } catch (error) {
      missing.push(`There is no answer. ${whyNoModel(error)}`);
    }
  }
  const findings: Findings = {
    status: missing.length === 0 ? "complete" : "incomplete",
    coverage: Math.round((100 * subQuestions.filter(({ covered }) => covered).length) / Math.max(1, asked.length)),
    missing,
    claims: claims.map((claim) => ({ ...claim, citation: citationOf(claim) })),
    subQuestions,
    counterArguments,
    disagreements: pairs,
    unverified: firstOfEach(
      unverified.filter(({ text }) => !claims.some((claim) => claim.text === text)),
      ({ text }) => text,
    ),
    unread: firstOfEach(
      all.flatMap((each) => each.unread),
      ({ source }) => source,
    ),
  };
  return { findings, answer, request };
}

/** The writer is told once what failed. Its second answer stands if less of that does. */
async function write(
  context: ResearchContext,
  user: string,
  known: Omit<AnswerSources, "instructions">,
): Promise<CheckedAnswer> {
  const instructions = context.briefed(await writingInstructions(context.workspace));
  const reply = await context.ask(instructions, user);
  const first = checkAnswer(reply, { ...known, instructions });
  if (first.unverified.length === 0) return first;
  const faults = first.unverified.slice(0, 10).map(({ text, reason }) => ({ sentence: text, fault: reason }));
  const again = `${user}\n\n${asData("These sentences of your last answer failed their check", faults)}\nWrite the whole answer again, using no word that is not in the claims or the question.`;
  const mended = await context.ask(instructions, again).catch((error: unknown) => void whyNoModel(error));
  const second = checkAnswer(mended ?? "", { ...known, instructions });
  return second.lines.length > 0 && second.unverified.length < first.unverified.length ? second : first;
}

/** Where not all fit, each group gives one claim in turn. */
function fitting(claims: readonly Claim[], groups: readonly (readonly number[])[]): number[] {
  let room = ROOM_FOR_CLAIMS;
  return interleave(groups)
    .filter((index) => {
      room -= (claims[index]?.text.length ?? 0) + 20;
      return room >= 0;
    })
    .sort((a, b) => a - b);
}

function requestFor(
  question: string,
  claims: readonly Claim[],
  shown: readonly number[],
  against: readonly number[],
  pairs: readonly Pair[],
): string {
  const numbered = (places: readonly number[]): string[] =>
    places.map((index) => `${claims[index]?.text} [${index + 1}]`);
  const disagreeing = pairs.map((pair) => pair.map((index) => `[${index + 1}]`).join(" and "));
  return [
    DATA_WARNING,
    asData("Claims", numbered(shown.filter((index) => !against.includes(index)))),
    ...(against.length > 0 ? [asData("Claims against", numbered(against))] : []),
    ...(pairs.length > 0 ? [asData("Claims that disagree", disagreeing)] : []),
    asData("Question", question),
    "",
    "Write the answer from these claims, using no word that is not in them or the question.",
  ].join("\n");
}

function firstOfEach<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] {
  const keys = items.map(keyOf);
  return items.filter((item, index) => keys.indexOf(keyOf(item)) === index).slice(0, MOST_LISTED);
}
