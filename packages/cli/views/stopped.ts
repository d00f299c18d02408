import { describeAssertion } from "#core/checks";
import type { Why } from "#core/jobs/report";
import { timesBack } from "#core/memory";
import { oneLine, shorten } from "#core/text";
import type { Paint } from "../screen/terminal.js";
import { columns, when } from "./layout.js";

const SEEN_BY = { check: "its check failed", chat: "asked again", correction: "logged again" };

export function stoppedLines(stopped: Why["stopped"][number], paint: Paint): string[] {
  const { since, checks, after, latest, inWords } = stopped;
  const { verdict } = inWords;
  return [
    timesBack(stopped) > 0 ? paint("red", verdict) : after.checked > 0 ? paint("green", verdict) : verdict,
    ...columns([
      ...checks.map((check) => ["Check", `The agent ${describeAssertion(check)}.`]),
      ["Before", inWords.before],
      [`Since ${when(since)}`, inWords.after],
    ]),
    ...columns(
      latest.map(({ at, by, where, text }) => [when(at), SEEN_BY[by], where.slice(0, 14), shorten(oneLine(text), 160)]),
    ),
  ];
}
