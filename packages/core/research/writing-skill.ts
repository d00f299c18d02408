import { z } from "zod";
import { HAWKING } from "#core/formats";
import { ONLY, Table } from "#core/store";
import type { Team } from "#core/teams";
import { commit, sanctioned, skillAtPath, type Workspace } from "#core/workspace";

const FIRST_VERSION = `---
name: ${HAWKING}
description: Writes the answer of a research brief from numbered, verified claims. Use it only when given such claims.
---

# Hawking

You write the answer to a research question, for a reader who will act on it.

## Rules

- Open with the direct answer, then give the findings that matter most.
- Use only the numbered claims, in their own words and figures.
- End each sentence with the numbers of the claims that it rests on, such as [2].
- Where claims disagree, give both sides.
- If some claims are marked as against, end with them under the heading "## Counter-argument".
- Write at most 200 words, with no preamble.
`;

// A check sees the model's reply in the sandbox and the whole brief in real use, so each must hold for both.
const FIRST_CHECKS = [
  { id: "cites_claims", check: "Does it cite what it says?", type: "regex", value: String.raw`\[(?:\d|Source: )` },
  {
    id: "no_preamble",
    check: "Does it start without a preamble?",
    type: "not-regex",
    value: String.raw`(?:^|\n)(?:Sure|Certainly|Here is|Here's|Based on the)\b`,
  },
];

const handedOver = new Table("writing-skill", z.object({ at: z.string() }));

/** The team's first research puts the skill in its workspace. It is the team's from then on, and stays deleted if they delete it. */
export function handOverWritingSkill(team: Team): Promise<void> {
  return commit(team, async (workspace) => {
    if (await handedOver.get(team.records, ONLY)) return {};
    const { path, checklistPath } = skillAtPath(HAWKING, `skills/${HAWKING}/SKILL.md`, "");
    const checklist = `${JSON.stringify({ skill_name: HAWKING, assertions: FIRST_CHECKS }, null, 2)}\n`;
    const files = Object.entries({ [path]: FIRST_VERSION, [checklistPath]: checklist })
      .filter(([each]) => !workspace.findSkill(HAWKING) && !workspace.files.has(each))
      .map(([each, text]) => sanctioned(workspace, { path: each, after: Buffer.from(text) }));
    return { files, records: [handedOver.put(ONLY, { at: team.clock.now() })] };
  });
}

export async function writingInstructions(workspace: Workspace): Promise<string> {
  const skill = workspace.findSkill(HAWKING);
  return skill ? workspace.text(skill.path) : FIRST_VERSION;
}
