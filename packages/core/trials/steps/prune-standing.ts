import { type Assertion, ruleFor } from "#core/checks";
import { INSTRUCTION_PATHS, ruleId } from "#core/formats";
import { namedEditor, Slice } from "#core/llm";
import { checksIn, checksOf, instructionsIn, withoutRules } from "#core/memory";
import {
  allRules,
  type Candidate,
  describeProofs,
  type FileEdit,
  getSkillState,
  type Proof,
  proposals,
  type SkillState,
  type Trial,
} from "#core/records";
import type { Team } from "#core/teams";
import { decode, plural } from "#core/text";
import { finish, generalFiles, type Step, versionOf } from "#core/trials";
import { makeCandidate, protectiveAmong, wasRefused } from "#core/trials/editing";
import { proveIdle, type Subject, subjectOf, type Version } from "#core/trials/replay";
import { editRisks, isProtective, Workspace } from "#core/workspace";

/** Each is tested again without the next, so more would cost much more. */
const MOST_DROPPED = 3;

/** Offers to drop the lines of the standing instructions that no longer change anything that is checked. */
export const pruneStanding: Step = async (team, row) => {
  const trial = row.value;
  const workspace = await Workspace.at(team, trial.snapshot);
  const { settings, standing: skill } = workspace;
  const { state } = await getSkillState(team.records, skill.name);
  const others = await checksIn(team, workspace, skill);
  const files = await generalFiles(workspace);
  const textWithout = (lines: readonly Subject[]): Version =>
    versionOf(files, (own) =>
      own.map(({ path, text }) => (INSTRUCTION_PATHS.includes(path) ? withoutRules(text, lines) : text)),
    );
  const replaying = { team, settings, budget: trial.sweep, slice: new Slice(team), task: `${skill.name}: replay` };
  const lines = await droppableLines(team, workspace, state, others);

  let [idle, shown]: [Subject[], Proof[]] = [[], []];
  for (const line of lines) {
    if (idle.length === MOST_DROPPED) break;
    const versions = { current: textWithout([]), candidate: textWithout([...idle, line]) };
    // One line may seem idle only because another says the same.
    const all: Proof[] = [];
    for (const subject of [line, ...idle]) {
      const proof = await proveIdle(replaying, { workspace, skill, subject, others }, versions);
      if (proof === undefined) break;
      all.push(proof);
    }
    if (all.length > idle.length) [idle, shown] = [[line, ...idle], all];
  }
  idle = await withoutProtective(team, workspace, trial, idle);
  shown = shown.filter(({ rule }) => idle.some(({ id }) => id === rule));

  const edit = await editWithout(team, workspace, state, idle);
  if (edit === undefined) {
    const model = team.models.choose("agent", settings);
    const reason =
      lines.length === 0
        ? "No line may be dropped. It must have a check of its own, and be no guard, safety rule or protective rule, nor one that you chose to keep."
        : (await team.mayReplayChats?.(model)) === false
          ? `Before your chats are replayed on ${model.name}, "darwin learn" must ask you.`
          : `Of ${plural(lines.length, "line")} with a check, none was shown to be idle.`;
    return finish(team, row, { verdict: "unchanged", reason });
  }
  const reason = `${describeProofs(shown, true)} The checks stay, and will show if a mistake comes back.`;
  const value = { ...trial, ...edit, proofs: shown };
  return finish(team, { ...row, value }, { verdict: "awaiting-approval", reason });
};

/** Those with a check of their own that stand alone, in a file that Darwin may write. */
async function droppableLines(
  team: Team,
  workspace: Workspace,
  state: SkillState,
  checklist: readonly Assertion[],
): Promise<Subject[]> {
  const [rules, asked] = [await allRules(team.records), await proposals.values(team.records)];
  const [lines, barred] = [new Map<string, Subject>(), new Set<string>()];
  for (const { text } of (await generalFiles(workspace)).filter(({ path }) => INSTRUCTION_PATHS.includes(path))) {
    const instructions = instructionsIn(text);
    for (const { own, text: whole } of instructions) {
      const line = { id: ruleId(own), text: own };
      const checks = checksOf(line, checklist);
      if (checks.length === 0) continue;
      const after = withoutRules(text, [line]);
      const isBarred =
        after === text ||
        checks.some(({ enforce }) => enforce) ||
        [own, whole, ...checks.map((check) => ruleFor({ ...check, fix: null }))].some(isProtective) ||
        editRisks(text, after).length > 0 ||
        wasRefused(state, text, after) ||
        instructions.some(({ under }) => under.includes(own.replace(/:$/, "")) || under.includes(own));
      if (isBarred) barred.add(line.id);
      const rule = rules.find(({ id }) => id === line.id);
      lines.set(line.id, { ...line, checks, said: rule ? (await subjectOf(team, rule, checklist, asked)).said : [] });
    }
  }
  return [...lines.values()].filter(({ id }) => !barred.has(id));
}

/** Patterns are only a floor, so a named editor model reads the lines too. If it gives no answer, none goes. */
async function withoutProtective(
  team: Team,
  workspace: Workspace,
  { sweep }: Trial,
  lines: Subject[],
): Promise<Subject[]> {
  const asker = lines.length > 0 && namedEditor(team, workspace, { id: sweep });
  if (!asker) return lines;
  const answer = await protectiveAmong(asker, lines);
  if (!("fault" in answer)) return lines.filter(({ id }) => !answer.protective.includes(id));
  team.progress.warn(`No line is offered for dropping, as the model didn't say which are protective: ${answer.fault}`);
  return [];
}

async function editWithout(
  team: Team,
  workspace: Workspace,
  state: SkillState,
  lines: readonly Subject[],
): Promise<Pick<Trial, "skill" | "path" | "base" | "candidates" | "files"> | undefined> {
  const [files, candidates]: [FileEdit[], Candidate[]] = [[], []];
  for (const path of INSTRUCTION_PATHS) {
    const [base, file] = [workspace.files.get(path), decode(await workspace.bytes(path))];
    const text = withoutRules(file.text, lines);
    if (base === undefined || text === file.text) continue;
    const diagnosis = `${plural(lines.length, "line")} that the model now follows without being told.`;
    const details = { origin: "shortening" as const, diagnosis, rules: [], cases: [], alpha: 0 };
    const candidate = await makeCandidate(team, { file, workspace }, state, text, details, null);
    candidates.push(candidate);
    files.push({ path, base, content: candidate.content, rules: [] });
  }
  const [first] = files;
  return first && { skill: first.path, path: first.path, base: first.base, candidates: candidates.slice(0, 1), files };
}
