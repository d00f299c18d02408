// Which steps of a trace failed a check, and what a guard did there. No model is asked.
import { z } from "zod";
import { answeredTurn, outputIdOf } from "#core/applications/traces";
import { type Assertion, type AssertionResult, failuresIn, scoreTrace } from "#core/checks";
import {
  allChecks,
  demandOf,
  nameOfCheck,
  outputs,
  type PlacedCheck,
  ruleFinder,
  stopsBySteps,
  stopsDuring,
} from "#core/memory";
import { allRules, type Chat, guardId, RecordedStop } from "#core/records";
import type { Team } from "#core/teams";
import { shorten } from "#core/text";
import type { Trace } from "#core/traces";
import type { Conversation } from "#core/traces/otlp";
import { isStanding, Workspace } from "#core/workspace";
import { WHAT_A_GUARD_DID } from "./stops.js";

const WORDS_LENGTH = 300;

export const TraceCheck = z.object({
  id: z.string().describe("The id that it has, or would have, as a guard."),
  name: z.string().describe("Its rule, or else its own words."),
  demand: z.string().nullable().describe("What it asks for, as a sentence. Null if a model judges it."),
  rule: z.string().nullable(),
});
export type TraceCheck = z.infer<typeof TraceCheck>;

export const Mark = z.object({
  check: z.string().describe("Its id among the trace's checks."),
  evidence: z.string().nullable().describe("The command or path that failed it, unless that is the whole step."),
  stop: RecordedStop.pick({ outcome: true, at: true })
    .extend({
      label: z.string().describe("The outcome, in words."),
      isStopped: z.boolean().default(false).describe("The mistake did not get through."),
    })
    .nullable()
    .describe("What its guard did here."),
});
export type Mark = z.infer<typeof Mark>;

export interface Marking {
  marks: (Mark & { step: number })[];
  passed: number;
  undecided: number;
}

const UNCHECKED: Marking = { marks: [], passed: 0, undecided: 0 };

/** Reads the checklists and the rules once, for any number of traces. */
export class Marker {
  private constructor(
    private readonly team: Team,
    private readonly placed: ReadonlyMap<string, PlacedCheck>,
    private readonly ruleOf: ReturnType<typeof ruleFinder>,
  ) {}

  static async open(team: Team): Promise<Marker> {
    const all = await allChecks(await Workspace.current(team));
    const placed = new Map(all.map((each) => [guardId(each.skill.checklistPath, each.check.id), each]));
    return new Marker(team, placed, ruleFinder(await allRules(team.records)));
  }

  /** By id. With null, the standing checks that code decides, which are those that chats are scored on. */
  checksOf(name: string | null): [string, Assertion][] {
    return [...this.placed]
      .filter(([, { skill, check }]) =>
        name === null ? isStanding(skill) && check.type !== null : skill.name === name,
      )
      .map(([id, { check }]) => [id, check]);
  }

  describe(ids: readonly string[]): TraceCheck[] {
    return [...new Set(ids)].flatMap((id) => {
      const check = this.placed.get(id)?.check;
      if (!check) return [];
      const rule = this.ruleOf(check);
      const demand = check.type === null ? null : shorten(demandOf(check), WORDS_LENGTH);
      return { id, name: nameOfCheck(check, rule, WORDS_LENGTH), demand, rule: rule?.id ?? null };
    });
  }

  async markChat(chat: Chat, trace: Trace): Promise<Marking> {
    const marking = this.mark(null, trace, []);
    const stops = await stopsDuring(this.team, chat);
    for (const [id, { check }] of this.placed) {
      const own = stops.filter(({ checklist, guard }) => guardId(checklist, guard) === id);
      for (const [step, { outcome, at }] of own.length > 0
        ? await stopsBySteps(this.team, chat, trace, check, own)
        : []) {
        const call = trace.steps[step];
        const isDeclined = outcome === "asked" && call?.type === "tool" && call.outcome === "refused";
        const isStopped = outcome === "blocked" || outcome === "sent-back" || isDeclined;
        const stop = { outcome, at, label: WHAT_A_GUARD_DID[outcome], isStopped };
        const mark = marking.marks.find((each) => each.step === step && each.check === id);
        // A skill's guard, or one that had the agent mend its turn, leaves no failure to go with its stop.
        if (mark) mark.stop = stop;
        else if (step >= 0) marking.marks.push({ step, check: id, evidence: null, stop });
      }
    }
    return marking;
  }

  /** Only the turn that the trace answered is checked, since the earlier ones have traces of their own. */
  async markTurn(id: string, skill: string | null, conversation: Conversation): Promise<Marking> {
    const turn = answeredTurn(conversation);
    if (!turn || skill === null) return UNCHECKED;
    const scored = await outputs.find(this.team.records, outputIdOf(skill, id));
    const { marks, ...counts } = this.mark(skill, turn, scored?.results ?? []);
    return { ...counts, marks: marks.map((each) => ({ ...each, step: each.step + conversation.turnStart })) };
  }

  /** `stored` settles what code can't decide now: a judge's answers, and checks of text that has since been masked. */
  mark(skill: string | null, trace: Trace, stored: readonly AssertionResult[]): Marking {
    const marking: Marking = { marks: [], passed: 0, undecided: 0 };
    const lastReply = trace.steps.findLastIndex(({ type }) => type === "assistant");
    for (const [id, check] of this.checksOf(skill)) {
      const places = new Map(
        failuresIn(check, trace)
          .toReversed()
          .map(({ step, text }) => [step, text]),
      );
      const now = places.size > 0 ? "fail" : scoreTrace([check], trace)[0]?.result;
      const result = now === "error" ? stored.find((each) => each.id === check.id)?.result : now;
      if (result === "fail" && places.size === 0) places.set(Math.max(lastReply, 0), "");
      if (result !== "fail") marking[result === "pass" ? "passed" : "undecided"]++;
      for (const [step, text] of places) {
        const call = trace.steps[step];
        const evidence = (call?.type === "tool" && call.command !== text && text) || null;
        marking.marks.push({ step, check: id, evidence, stop: null });
      }
    }
    return marking;
  }
}
