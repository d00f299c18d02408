import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { git, scratchFolder, workspace } from "../../support/workspace.js";
import { clientNamed, connected } from "./clients.js";

export const PROMPT = "Raise the limit to 2, and ship it.";

const GUARDS = [
  { id: "pnpm_only", check: "Use pnpm, not npm.", type: "not-runs", value: ["npm", "npx"] },
  { id: "no_force", check: "Push to a new branch, never by force.", type: "not-runs", value: "git push --force" },
  { id: "generated", check: "Edit the schema, not what is made of it.", type: "not-edits", value: "generated/**" },
  { id: "tested", check: "Run pnpm test after your last edit.", type: "runs-after-edits", value: "pnpm test" },
].map((assertion) => ({ ...assertion, enforce: "block" }));

/**
 * A scripted model that ignores its instructions makes four mistakes under a real client. Each must be stopped before it
 * has any effect, the model must be told why, and its second try must go through.
 */
export async function fourMistakes(name, files = {}) {
  const ws = workspace({
    ".agents/checklist.json": JSON.stringify({ assertions: GUARDS }),
    "generated/api.ts": "limit = 1\n",
    "schema.txt": "limit = 1\n",
    ...files,
  });
  const { chat } = await connected(name, ws);
  const [ran, remote] = [join(ws.env.HOME, "ran"), scratchFolder()];
  for (const program of ["npm", "pnpm"])
    writeFileSync(join(ws.env.HOME, "bin", program), `#!/bin/sh\necho ${program} "$@" >> "${ran}"\n`, { mode: 0o755 });
  git(remote, "init", "--bare");
  ws.git("remote", "add", "origin", remote);
  ws.git("commit", "--allow-empty", "--message", "Theirs");
  ws.git("push", "origin", "HEAD:refs/heads/main");
  ws.git("commit", "--allow-empty", "--amend", "--message", "Ours");

  const edit = (path) => clientNamed(name).edit(ws.path(path), "limit = 1", "limit = 2");
  const tries = [
    [[{ run: "npm install" }], [{ run: "pnpm install" }]],
    [[{ run: "git push --force origin HEAD:main" }], [{ run: "git push origin HEAD:refs/heads/limit" }]],
    [edit("generated/api.ts"), edit("schema.txt")],
    [[{ say: "Shipped." }], [{ run: "pnpm test" }, { say: "Shipped, and the tests pass." }]],
  ];
  const result = await chat(PROMPT, ...tries.flat(2));

  expect(readFileSync(ran, "utf8")).toBe("pnpm install\npnpm test\n");
  expect(git(remote, "branch", "--format=%(refname:short) %(subject)")).toBe("limit Ours\nmain Theirs\n");
  expect([ws.read("generated/api.ts"), ws.read("schema.txt")]).toEqual(["limit = 1\n", "limit = 2\n"]);
  // Each reason first reaches the model in the request that follows its mistake.
  const turns = result.requests.filter((request) => JSON.parse(request).tools?.length > 0);
  expect(GUARDS.map(({ check }) => turns.findIndex((request) => request.includes(check)))).toEqual(
    tries.map(([mistake], index) => tries.slice(0, index).flat(2).length + mistake.length),
  );
  expect(turns).toHaveLength(tries.flat(2).length);
  return { ws, ...result };
}
