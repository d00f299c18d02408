import { addDays } from "#core/base";
import type { Proof } from "#core/records";
import { plural } from "#core/text";
import { Secrecy } from "./context.js";
import { findMoments, type Search } from "./find-moments.js";
import { brokenChecks, type Versions } from "./harm.js";
import { drawAt, judgeDraws, unproved } from "./prove.js";
import { Replayer, type Replaying } from "./replayer.js";
import { count, describeJudged, FEWEST_CHATS, MOST_CHATS } from "./verdict.js";

/** A mistake that real agents have made this lately is still made, whatever a replay shows. */
const QUIET_DAYS = 30;

/**
 * Shows that the model keeps a line's check without the line, and breaks no other. `candidate` is the text without it.
 * A mistake that comes one time in five escapes its 15 actions at most 4% of the time, and a rarer one more often.
 * Undefined unless it is shown. Throws `SliceEnded`.
 */
export async function proveIdle(replaying: Replaying, search: Search, versions: Versions): Promise<Proof | undefined> {
  const { team } = replaying;
  const { workspace, subject, others } = search;
  const isFor = (client: string | null): boolean => versions.current(client) !== versions.candidate(client);
  const moments = await findMoments(team, { ...search, others: subject.checks, mostPassed: MOST_CHATS, isFor });
  if (moments.lastFailedAt >= addDays(team.clock.now(), -QUIET_DAYS)) return undefined;
  const passed = moments.passed.filter(({ trace }) => !moments.failed.some(([first]) => first?.trace === trace));
  const chats = [...moments.failed, ...passed.map((moment) => [moment])].slice(0, MOST_CHATS);
  if (chats.length < FEWEST_CHATS) return undefined;

  const secrecy = await Secrecy.of(workspace, Object.values(versions), [subject.text, ...subject.said]);
  const replayer = new Replayer(replaying, secrecy);
  let outcomes = "";
  for (const samples of new Set([1, replayer.samples])) {
    const draws = chats.map((each) =>
      Array.from({ length: samples }).flatMap((_, sample) => drawAt(each, versions.candidate, sample)),
    );
    const judged = await judgeDraws(replayer, subject, draws.flat());
    const byChat = draws.map((own) => own.flatMap((draw) => judged.get(draw) ?? []));
    if (count(byChat.flat(), "fail") > 0) return undefined;
    const shown = byChat.filter((own) => count(own, "pass") * 2 > samples);
    if (samples === replayer.samples && shown.length < FEWEST_CHATS) return undefined;
    outcomes = describeJudged(byChat.flat());
  }
  const bystanders = others.filter((check) => !subject.checks.includes(check));
  const elsewhere = await findMoments(team, { ...search, others: bystanders, isFor });
  const met = [...elsewhere.passed, ...chats.flatMap((each) => each.slice(0, 1))];
  if ((await brokenChecks(replayer, versions, met, bystanders)).length > 0) return undefined;
  return {
    ...unproved(team, subject, replayer.model, moments),
    finding: "idle",
    reason: `Replayed ${plural(chats.length, "chat")} without the line: ${outcomes}, and no other check did worse.`,
    method: "replay",
    chats: chats.length,
    calls: replayer.calls,
  };
}
