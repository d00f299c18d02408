import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { hostedService } from "../support/hosted.js";

const [UTC, AMEND, TABS] = ["Give times in UTC.", "Never amend a commit.", "Indent with tabs."];
const HOUSE = "# House\n\n## Rules\n\n- Be brief.\n";
const NESTED = "api/AGENTS.md";

async function corrected(files, fixes) {
  const team = await (await hostedService()).addTeam();
  const ws = team.folder(files);
  for (const fix of fixes) await ws.darwin("correct", "--error", `It went against this: ${fix}`, "--fix", fix);
  return { team, ws };
}

test("the team's server cites files that are only read, and no sync writes, deletes or clashes over one", async () => {
  const checks = '{ "assertions": [] }';
  const { team, ws } = await corrected({ [NESTED]: `- ${UTC}\n`, ".agents/checklist.json": checks }, [UTC]);
  const citedFor = async (folder) => (await folder.json("sweep")).cited.flatMap(({ citations }) => citations);
  expect(await citedFor(ws)).toMatchObject([{ path: NESTED, line: 1 }]);

  const [bare, other] = [team.folder(), team.folder({ [NESTED]: `# Ours\n\n- ${UTC}\n` })];
  expect(await citedFor(bare)).toMatchObject([{ path: NESTED, line: 1 }]);
  expect([bare.has(NESTED), bare.has(".read-only"), bare.read(".agents/checklist.json")]).toEqual([
    false,
    false,
    checks,
  ]);
  expect(await other.json("sync")).toMatchObject({ conflicts: [], skipped: [], problems: [] });
  expect(await citedFor(bare)).toMatchObject([{ path: NESTED, line: 3 }]);

  other.remove("api");
  await other.darwin("sync");
  expect(await citedFor(other)).toEqual([]);
  expect([await citedFor(ws), ws.read(NESTED)]).toMatchObject([[{ line: 1 }], `- ${UTC}\n`]);
});

test("logged in, rules are placed one by one through a link, and the offer keeps the rest", async () => {
  const { ws } = await corrected({ "AGENTS.md": HOUSE }, [UTC, AMEND, TABS]);
  symlinkSync("AGENTS.md", ws.path("CLAUDE.md"));
  const { offer } = await ws.json("sweep");
  const [first, second, third] = offer.rules;
  expect(await ws.json("approve", first.id)).toMatchObject({
    placed: [{ path: "AGENTS.md", line: 6 }],
    trials: [{ finished: true, verdict: "promoted" }],
  });
  expect((await ws.darwin("approve", offer.id, "--without", second.id)).status).toBe(0);
  expect(ws.read("CLAUDE.md")).toBe(`${HOUSE}- ${first.text}\n- ${third.text}\n`);
  await ws.darwin("revert", "CLAUDE.md");
  expect([ws.read("CLAUDE.md"), (await ws.json("sweep")).offer]).toEqual([`${HOUSE}- ${first.text}\n`, null]);
});
