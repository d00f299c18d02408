import { asData, linesOf, type Research, type ResearchContext, whyNoModel } from "#core/research";
import { inventionIn } from "#core/research/checking";
import { similarity } from "#core/text";

const FEWEST = 3;
const MOST = 5;
/** Less any emphasis before it, or remark after it. */
const QUESTION = /^[*_]?([^?？؟]{8,300}[?？؟])/;

const PLANNER = `You plan research. You break a question into sub-questions that together answer it.
Each names its subject and ends in a question mark. None has a figure or a link that is not in the question.`;
const REQUESTS = [
  `List ${FEWEST} to ${MOST} short questions that someone must research to answer this`,
  `Write a numbered list of ${FEWEST + 1} different short research questions, starting with What or How, about this`,
];

export async function plan(context: ResearchContext): Promise<NonNullable<Research["plan"]>> {
  const { question } = context.research;
  const subQuestions: string[] = [];
  try {
    for (const user of REQUESTS.map((request) => asData(request, question))) {
      for (const line of linesOf(await context.ask(context.briefed(PLANNER), user), ["sub-question", "question"])) {
        const text = QUESTION.exec(line.text)?.[1] ?? "";
        const isNew = subQuestions.every((other) => similarity(text, other) < 0.9);
        if (text !== "" && isNew && !inventionIn(text, question)) subQuestions.push(text);
      }
      if (subQuestions.length >= FEWEST) return { subQuestions: subQuestions.slice(0, MOST), shortfall: null };
    }
  } catch (error) {
    return { subQuestions: [], shortfall: whyNoModel(error) };
  }
  return {
    subQuestions: [...new Set([question, ...subQuestions])],
    shortfall: `The model did not break the question into ${FEWEST} sub-questions.`,
  };
}
