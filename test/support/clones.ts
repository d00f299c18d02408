import { expect } from "vitest";
import { git, LEARNINGS, scratchFolder, workspace } from "./workspace.js";

/** A repository that people share with no server. `prepare` works in its first clone, before the first push. */
export async function sharedRepository(files = {}, { env = {}, prepare = async () => {} } = {}) {
  const remote = scratchFolder();
  git(remote, "init", "--bare");
  function clone() {
    const ws = workspace({}, env);
    ws.git("clone", remote, ".");
    return Object.assign(ws, {
      commit() {
        ws.git("add", "--all");
        ws.git("commit", "--allow-empty", "--message", "Work");
      },
      push() {
        ws.commit();
        ws.git("push", "origin", "HEAD:main");
      },
      /** Throws on a conflict. */
      pull(how = "--no-rebase") {
        ws.commit();
        ws.git("pull", how, "--no-edit", "origin", "main");
      },
      /** The words of the rules that agents are told. */
      told: async () => (await ws.json("consolidate")).rules.map(({ text }) => text).sort(),
      counts: async () =>
        Object.fromEntries((await ws.json("consolidate")).rules.map(({ text, count }) => [text, count])),
      idOf: (words) => / id=(r-\w+) /.exec(ws.read(LEARNINGS).slice(ws.read(LEARNINGS).indexOf(words)))[1],
    });
  }
  const first = clone();
  // This team commits its reports, so that those are merged too.
  first.write(".gitignore", "!reports/*.md\n");
  for (const [path, content] of Object.entries(files)) first.write(path, content);
  await prepare(first);
  first.push();
  return { clone, first };
}

/** Each clone pulls, works and pushes until all have seen everything. One more round must then change no file. */
export async function converge(clones, how, commands = ["run"]) {
  const round = async () => {
    for (const ws of clones) {
      ws.pull(how);
      for (const command of commands) expect(await ws.darwin(command)).toMatchObject({ status: 0 });
      ws.push();
    }
  };
  await round();
  await round();
  const settled = clones.at(-1).files();
  for (const ws of clones) {
    ws.pull(how);
    for (const command of commands) await ws.darwin(command);
    expect(ws.files()).toEqual(settled);
  }
}
