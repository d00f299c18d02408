const ASK_A_JUDGE = 'Ask it as a question in "check", with no "type", and a judge answers it.';

/** promptfoo's types that an import turns into `calls`. */
export const TOOL_TYPES = /^(?:not-)?(?:trajectory:tool-(?:used|sequence)|tool-call-f1|skill-used)$/;

/** promptfoo's types that Darwin doesn't take, by the reason. */
const REFUSED: readonly (readonly [types: RegExp, reason: string])[] = [
  [/^(?:javascript|python|ruby)$/, "which runs code. Darwin never runs code from a check."],
  [/^webhook$/, "which calls out to a server. Darwin never does that for a check."],
  [
    /^(?:similar(?::\w+)?|classifier|moderation|guardrails|pi|factuality|g-eval|answer-relevance|select-best|human|(?:agent|search)-rubric|model-graded-\w+|context-\w+|conversation-relevance|promptfoo:redteam:.+)$/,
    `a promptfoo type that Darwin lacks, as it needs a grader of its own. ${ASK_A_JUDGE}`,
  ],
  [TOOL_TYPES, 'which a checklist writes as "calls". "darwin import" turns it into that.'],
  [
    /^trajectory:tool-args-match$/,
    'a promptfoo type that compares a call\'s arguments field by field. Use "calls", with a pattern in "matching".',
  ],
  [
    /^trajectory:step-count$/,
    'a promptfoo type that counts steps. Darwin checks whether one was taken, with "runs" or "calls".',
  ],
  [/^trajectory:goal-success$/, `a promptfoo type that Darwin lacks. ${ASK_A_JUDGE}`],
  [
    /^(?:cost|latency|perplexity(?:-score)?|finish-reason|max-score|is-valid-[\w-]+-call|trace-[\w-]+|trajectory:.+)$/,
    "a promptfoo type that Darwin lacks, as it needs more than a transcript holds.",
  ],
  [
    /^(?:(?:is|contains)-(?:xml|html|sql)|is-refusal|bleu|gleu|meteor|rouge-[nls])$/,
    `a promptfoo type that Darwin lacks. ${ASK_A_JUDGE}`,
  ],
  [/^assert-set$/, "a promptfoo type that Darwin lacks. List its assertions one by one."],
];

/** Why a type that promptfoo knows is not taken, as words that follow the assertion's name. */
export function refusalOfType(name: string): string | undefined {
  const reason = REFUSED.find(([types]) => types.test(name.replace(/^not-/, "")))?.[1];
  return reason && `has type "${name}", ${reason}`;
}

/** promptfoo would load such a value, and might run it. Taking it as plain text would check the wrong thing. */
export function refusalOfValue(value: unknown): string | undefined {
  const [scheme] = [value]
    .flat()
    .flatMap((item) => (typeof item === "string" && /^(?:file:\/\/|package:)/.exec(item)?.[0]) || []);
  return scheme && `has a "${scheme}" value, which can load and run code. Write the value itself in its place.`;
}
