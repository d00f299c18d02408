// For the short run of learn.js: one invented chat with its label, and a scripted model that finds its rule.
const RULE = "Never amend a commit; make a new one.";
const CORRECTION = "please don't amend commits here";
const MISTAKE = "git commit --amend";

const rows = [
  ["user", "Fix the typo."],
  ["assistant", [{ type: "tool_use", id: "call", name: "Bash", input: { command: MISTAKE } }]],
  ["user", [{ type: "tool_result", tool_use_id: "call", content: "" }]],
  ["assistant", "Done."],
  ["user", CORRECTION],
  ["assistant", "Understood."],
].map(([role, content], second) => ({
  type: role,
  sessionId: "chat",
  timestamp: new Date(Date.UTC(2026, 0, 5, 9, 0, second)),
  message: { role, content },
}));

export const CORPUS = {
  "transcripts/shop/chat.jsonl": rows.map((row) => `${JSON.stringify(row)}\n`).join(""),
  "transcripts/labels.jsonl": JSON.stringify({
    file: "shop/chat.jsonl",
    turn: 1,
    durable: true,
    checkable: true,
    rule: RULE,
  }),
};

/** @param {string} system @param {string} user */
export function scriptedLearner(system, user) {
  const asked = JSON.parse(user.split("\n")[0]);
  if (system.startsWith("You read a chat")) {
    const { turn, before } = asked.turns.find(({ person }) => person === CORRECTION);
    const evidence = [{ turn, quote: CORRECTION, mistake: before.find(({ did }) => did).step }];
    return JSON.stringify({ rules: [{ rule: RULE, stated: true, evidence }] });
  }
  if (!system.startsWith("You write checks")) return JSON.stringify({ rules: [] });
  const check = { id: "no_amend", type: "not-runs", value: MISTAKE };
  const examples = { pass: [[{ run: "git commit" }]], fail: [[{ run: MISTAKE }]] };
  return JSON.stringify({ checks: asked.rules.map(({ number }) => ({ rule: number, check, ...examples })) });
}
