import {
  type DarwinError,
  ModelReplyError,
  ModelThrottledError,
  ModelTimeoutError,
  ModelUnavailableError,
} from "#core/base";
import { oneLine, redact } from "#core/text";
import { type Ending, MAX_REPLY_BYTES, type Outcome } from "./run-command.js";

const SHOWN_CHARACTERS = 400;

const IN_A_COPY = "It runs in a copy of the project that has no private files, and little that git ignores";
const SHELL_ADVICE = new Map<Ending, string>([
  [126, "Make it executable with chmod +x, or name its interpreter."],
  [127, `Install it, or give its full path. ${IN_A_COPY}.`],
]);
/** What a command says when no prompt could get a reply from it. */
const ADVICE: readonly (readonly [RegExp, string])[] = [
  [
    /not (?:logged|signed) in|run \/login|invalid api key|failed to authenticate|401 unauthorized/i,
    "Run it yourself, and log in.",
  ],
  [/cannot find (?:module|package)|can't open file/i, `${IN_A_COPY}, so give the full path of what it needs.`],
  [
    /(?:unknown|unrecognized|unexpected) (?:option|argument|flag)|sh: .*syntax error/i,
    "Mend the command line, or update the program.",
  ],
  [/--skip-git-repo-check/, "Add that flag to the command line."],
  [/not a (?:tty|terminal)/i, "Add its flag for running without a terminal."],
];
const THROTTLED = /rate[ _]limit|overloaded/i;
const SPENT = /(?:usage|spend)[ _]limit|hit your (?!rate )(?:\w+ )?limit|credit balance is too low/i;

/** Sorts a failed call into: try again, give up on this reply, or give up on this model. */
export function failureOf(
  name: string,
  outcome: Outcome,
  seconds: number,
  hasWorked: boolean,
  maxBytes = MAX_REPLY_BYTES,
): DarwinError {
  const { ending, stdout, stderr } = outcome;
  // A warning on one stream must not hide the error on the other.
  const said = [stderr, stdout].map(tailOf).filter(Boolean).join(". ");
  const message = `${name} ${describe(ending, seconds, maxBytes)}${said && `: ${said}`}`;
  if (ending === "timed-out") return new ModelTimeoutError(message);
  if (typeof ending !== "number") return new ModelReplyError(message);
  // Once it has answered, the same words are more likely to be about the case than about the command.
  const advice = SHELL_ADVICE.get(ending) ?? (hasWorked ? undefined : ADVICE.find(([sign]) => sign.test(said))?.[1]);
  if (advice) return new ModelUnavailableError(`${message}. ${advice}`);
  if (SPENT.test(said))
    return new ModelUnavailableError(`${message}. Its account has used up its quota. Run again once that is renewed.`);
  return THROTTLED.test(said) ? new ModelThrottledError(message) : new ModelReplyError(message);
}

function describe(ending: Ending, seconds: number, maxBytes: number): string {
  if (ending === "timed-out") return `was stopped at its time limit of ${seconds} s (commandSeconds in darwin.yaml)`;
  if (ending === "too-long") return `was stopped after printing over ${maxBytes / 1e6} MB`;
  if (ending === 0) return "failed";
  return typeof ending === "number" ? `exited with status ${ending}` : `was ended by ${ending}`;
}

function tailOf(output: string): string {
  // Redacting comes first, since a secret that has been cut short may no longer be recognised.
  const text = oneLine(redact(output)).replace(/\.$/, "");
  return text.length > SHOWN_CHARACTERS ? `…${text.slice(-SHOWN_CHARACTERS)}` : text;
}
