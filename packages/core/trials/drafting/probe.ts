import { type Assertion, scoreWork, type Work } from "#core/checks";
import type { Case } from "#core/formats";
import { inTime } from "#core/llm";
import type { Bench } from "#core/trials/sandbox";

export type Seen = Work & { prompt: string };

/** What the skill answers now. Its replies show which assertions fail, and whether the cases provoke the mistake. */
export async function probe(bench: Bench, cases: readonly Case[]): Promise<Seen[]> {
  const { skill, file, checklist } = bench;
  // A first checklist is chosen for failing on these replies, so a gate that reused them would favour any edit.
  const sandbox = checklist.length === 0 ? bench.sandbox.apart() : bench.sandbox;
  inTime(await sandbox.run(`${skill.name}: trying the drafted cases`, [file.text], cases, 1));
  const replies = await Promise.all(
    cases.map(async (each) =>
      (await sandbox.repliesTo(file.text, each, 1)).map((work) => ({ ...work, prompt: each.prompt })),
    ),
  );
  return replies.flat();
}

export function failing(assertion: Assertion, seen: readonly Seen[]): Seen[] {
  return seen.filter((work) => scoreWork([assertion], work)[0]?.result === "fail");
}
