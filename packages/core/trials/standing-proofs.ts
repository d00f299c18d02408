import type { Assertion } from "#core/checks";
import { Slice } from "#core/llm";
import { addRules, checksIn, checksOf, waitingProposals, withoutRules } from "#core/memory";
import { allRules, type Proof, proofs, proposals, type Rule, skillSays, type Trial } from "#core/records";
import type { Team } from "#core/teams";
import { isForInstructions } from "#core/trials/editing";
import {
  FEWEST_CHATS,
  findMoments,
  isReplayDue,
  mayReplayAgain,
  proofKey,
  proposedSubject,
  type Subject,
  subjectOf,
  unproved,
  type Version,
  type Versions,
} from "#core/trials/replay";
import { type InstructionFile, instructionFiles, type Workspace } from "#core/workspace";
import { areRunsDue, standingRuns } from "./standing-runs.js";

/** Further rules wait for the next sweep. */
const MOST_TESTED = 8;

/** A rule for every agent that has a check: on offer, proposed, or in the instructions already. */
export interface Standing extends Subject {
  is: "offered" | "proposed" | "placed";
  proposal?: string;
}

/** Those on offer come first. `checklist` has the checks that they are tested for harm on. */
export async function standingSubjects(
  team: Team,
  workspace: Workspace,
  offered: readonly string[],
): Promise<{ subjects: Standing[]; checklist: Assertion[] }> {
  const checklist = await checksIn(team, workspace, workspace.standing);
  const checked = checklist.length === 0 ? [] : await allRules(team.records);
  const rules = checked.filter((rule) => isForInstructions(rule) && checksOf(rule, checklist).length > 0);
  const asked = rules.length === 0 ? [] : await proposals.values(team.records);
  const files = rules.length === 0 ? [] : await generalFiles(workspace);
  const of = (is: Standing["is"], holds: (rule: Rule) => boolean): Promise<Standing[]> =>
    Promise.all(rules.filter(holds).map(async (rule) => ({ ...(await subjectOf(team, rule, checklist, asked)), is })));
  const proposed = (await waitingProposals(team)).filter(
    ({ skill, ruleId, check }) => check && (skill ?? ruleId) === null,
  );
  const subjects = [
    ...(await of("offered", ({ id }) => offered.includes(id))),
    ...proposed.map((each): Standing => ({ ...proposedSubject(each), is: "proposed", proposal: each.id })),
    ...(await of("placed", (rule) => !offered.includes(rule.id) && files.some(({ text }) => skillSays(text, rule)))),
  ];
  return { subjects, checklist };
}

export interface ProofPlan extends Pick<Trial, "toProve" | "proofs"> {
  /** Why rules that are not on offer can't be tested, and whether only a yes is lacking for one of them. */
  untested: Proof[];
  needsYes: boolean;
  /** How many would be replayed in all. */
  chats: number;
}

/** The rules that a sweep is to test, and what is known of the others on offer. It calls no model. */
export async function planProofs(team: Team, workspace: Workspace, offered: readonly string[]): Promise<ProofPlan> {
  const model = team.models.choose("agent", workspace.settings);
  const plan: ProofPlan = { toProve: [], proofs: [], untested: [], needsYes: false, chats: 0 };
  const unpaid = { trial: "", budget: "", slice: new Slice(team) };
  const runs = offered.length > 0 ? await standingRuns(team, workspace, workspace.standing.path, unpaid) : undefined;
  if (!model.replays && !runs) return { ...plan, proofs: await proofs.findMany(team.records, offered) };
  for (const subject of (await standingSubjects(team, workspace, offered)).subjects) {
    const stored = await proofs.find(team.records, subject.id);
    const earlier = stored?.key === proofKey(subject, model) ? stored : undefined;
    const search = { workspace, skill: workspace.standing, subject, others: [] };
    const moments = model.replays && mayReplayAgain(earlier) ? await findMoments(team, search) : undefined;
    const known = earlier ?? (moments && unproved(team, subject, model, moments));
    const canReplay = moments !== undefined && isReplayDue(earlier, moments);
    const canRun = subject.is === "offered" && areRunsDue(runs, subject, known);
    if ((canReplay || canRun) && plan.toProve.length < MOST_TESTED) {
      plan.toProve.push(subject.id);
      plan.chats += canReplay ? moments.failed.length : 0;
    } else if (known && subject.is === "offered") plan.proofs.push(known);
    else if (known?.method === null) plan.untested.push(known);
    plan.needsYes ||= (moments?.withheld ?? 0) >= FEWEST_CHATS;
  }
  return plan;
}

/** What agents read before every task. */
export async function generalFiles(workspace: Workspace): Promise<InstructionFile[]> {
  return (await instructionFiles(workspace)).filter(({ isGeneral }) => isGeneral);
}

/** The files that a client reads, each as `change` leaves it. Of a client that reads none of them, nothing is known. */
export function versionOf(files: readonly InstructionFile[], change: (own: InstructionFile[]) => string[]): Version {
  return (client) => {
    const own = files.filter(({ alwaysReadBy }) => [...alwaysReadBy].some((each) => each === client));
    const texts = change(own.length > 0 ? own : [...files]);
    return [...new Set(texts.map((text) => text.trim()))].filter(Boolean).join("\n\n");
  };
}

/** The instructions without a rule and with it. One that they have already keeps its place. */
export function versionsOf(files: readonly InstructionFile[], rule: Subject): Versions {
  return {
    current: versionOf(files, (own) => own.map(({ text }) => withoutRules(text, [rule]))),
    candidate: versionOf(files, (own) => {
      const texts = own.map(({ text }) => text);
      const [first = "", ...rest] = texts;
      return texts.some((text) => skillSays(text, rule)) ? texts : [addRules(first, [rule.text]), ...rest];
    }),
  };
}
