import { dayOf } from "#core/base";
import { BRIEFS_FOLDER, HAWKING } from "#core/formats";
import { submitOutput } from "#core/memory";
import { type Brief, findResearch, type ResearchContext, researches, writeBrief } from "#core/research";
import { finishTask, putDocument } from "#core/store";
import { commit, type Workspace } from "#core/workspace";
import type { Composed } from "./compose.js";

const LONGEST_NAME = 60;

/** Saves the brief and ends the research, in one transaction. */
export async function publish(
  { team, research, workspace }: ResearchContext,
  { findings, answer, request }: Composed,
): Promise<void> {
  const { id, question, createdAt } = research;
  const markdown = writeBrief(question, findings, answer);
  const name = `${dayOf(createdAt, workspace.timeZone)}-${slugOf(question)}`;
  const skill = workspace.findSkill(HAWKING);
  // A brief with nothing to write about says nothing of the skill. It is dated by the version that wrote it.
  if (skill && request !== null) await submitOutput(team, skill, { name, text: markdown, madeAt: createdAt, request });
  await commit(team, async (current) => {
    const row = await findResearch(team.records, id);
    if (row.value.state !== "running") return {};
    const report = freePath(current, name);
    const document = await putDocument(team.blobs, { ...findings, markdown, report } satisfies Brief);
    const done = { ...row.value, state: "done" as const, brief: { document, status: findings.status } };
    return {
      files: [{ path: report, after: Buffer.from(markdown) }],
      records: [researches.put(id, done, row), finishTask("research", id)],
    };
  });
}

function slugOf(question: string): string {
  const plain = question.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return (
    plain
      .replace(/[^a-z\d]+/g, "-")
      .slice(0, LONGEST_NAME)
      .replace(/^-|-$/g, "") || "brief"
  );
}

function freePath({ files }: Workspace, name: string): string {
  for (let copy = 1; ; copy++) {
    const path = `${BRIEFS_FOLDER}/${name}${copy === 1 ? "" : `-${copy}`}.md`;
    if (!files.has(path)) return path;
  }
}
