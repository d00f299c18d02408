import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { hostedService } from "../support/hosted.js";
import { ERRORS, entry, git, LEARNINGS, scratchFolder, workspace } from "../support/workspace.js";

// DARWIN_SEEDS=1-500 tries many more.
const [FIRST, LAST] = (process.env.DARWIN_SEEDS ?? "1-2").split("-").map(Number);
const SEEDS = Array.from({ length: LAST - FIRST + 1 }, (_, index) => FIRST + index);
const STEPS = 20;
const COPY = ".darwin-conflict";
const SECRET = "skills/a/token.json";

/** Every line that a person writes holds a word of its own, by which it is followed. */
const wordsIn = (text = "") => text.replaceAll("\0", "").match(/\bw\d+x\b/g) ?? [];

function randomFrom(seed) {
  let state = seed * 7919;
  const below = (count) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % count;
  };
  return { below, oneOf: (items) => items[below(items.length)] };
}

/** Three clones of one repository, a team, and what people have written and have meant to delete. */
async function threeFolders(seed) {
  const { below, oneOf } = randomFrom(seed);
  const server = await hostedService();
  const team = await server.addTeam();
  let count = 0;
  const word = () => `w${++count}x`;
  const skill = (name) =>
    `---\nname: ${name}\n---\n${[1, 2, 3, 4].map((n) => `\n## Part ${n}\n\n- ${word()}\n`).join("")}`;
  const start = {
    "skills/a/SKILL.md": skill("a"),
    "skills/a/notes.md": `- ${word()}\n`,
    "skills/b/SKILL.md": skill("b"),
    [ERRORS]: entry("2026-03-01", word(), "Be kind.", null),
    [LEARNINGS]: `# Learnings\n\n- ${word()}\n`,
    ".agents/april.md": `## Monday\n- ${word()}\n`,
  };
  const first = workspace({ ".gitignore": "token.json\n", "src/main.js": "" });
  const origin = scratchFolder();
  // Some files are in git from the start, and the others only once somebody commits them.
  for (const [path, text] of Object.entries(start)) if (below(3) > 0) first.write(path, text);
  for (const args of [["init"], ["add", "-A"], ["commit", "-m", "start"], ["clone", "--bare", ".", origin]])
    first.git(...args);
  await team.push(start);
  function clone() {
    const ws = team.folder();
    git(origin, "clone", ".", ws.root);
    return ws;
  }
  const folders = [clone(), clone(), clone()];
  const meant = new Set();
  const story = [];
  const teamsFiles = async () =>
    Object.fromEntries(
      await Promise.all(
        (await team.get("/workspace")).items.map(async ({ path, hash }) => [path, await team.get(`/files/${hash}`)]),
      ),
    );
  const ownFiles = (ws) => ws.files(/^\.(?:darwin|git)\/|\.darwin-conflict$|token\.json$/);
  const lost = (before, after) =>
    Object.entries(before)
      .flatMap(([path, text]) =>
        [path, ...wordsIn(text)].filter(
          (each) => !meant.has(each) && (each === path ? !(path in after) : !wordsIn(after[path]).includes(each)),
        ),
      )
      .filter((each) => !/^(?:src\/|\.gitignore)/.test(each));

  async function sync(ws, ...args) {
    const [teams, own] = [await teamsFiles(), ownFiles(ws)];
    const { status, stdout, stderr } = await ws.darwin(...args);
    story.push(`${stdout}${stderr}`);
    const now = await teamsFiles();
    expect([status < 2, stderr.includes("darwin:")], story.join("\n")).toEqual([true, false]);
    expect({ team: lost(teams, now), folder: lost(own, ownFiles(ws)) }, story.join("\n")).toEqual({
      team: [],
      folder: [],
    });
    expect(Object.keys(now), story.join("\n")).not.toContain(SECRET);
    if (args[0] !== "sync") expect(Object.keys(now)).toEqual(expect.arrayContaining(Object.keys(teams)));
    else if (status === 0) expect(lost(own, now), story.join("\n")).toEqual([]);
    return status;
  }

  /** Some editors write into a file, and some replace it. */
  function save(ws, path, text) {
    const isReplaced = below(2) === 0;
    ws.write(isReplaced ? `${path}.new` : path, Buffer.from(text, "latin1"));
    if (isReplaced) renameSync(ws.path(`${path}.new`), ws.path(path));
    story.push(`  ${isReplaced ? "replaces" : "writes"} ${path}: ${wordsIn(text)}`);
  }
  const read = (ws, path) => (ws.has(path) ? ws.bytes(path).toString("latin1") : "");
  const someFile = (ws) => oneOf(Object.keys(ownFiles(ws)).filter((path) => path.endsWith(".md")));
  const tryGit = (ws, ...args) => {
    try {
      return ws.git(...args);
    } catch {
      story.push(`  git ${args[0]} refused`);
    }
  };
  /** Whoever meets a conflict in git backs out. */
  const orBackOut = (ws, ...args) => tryGit(ws, ...args) ?? void tryGit(ws, "reset", "--merge");
  function settle(ws) {
    for (const [copy, teams] of Object.entries(ws.files()).filter(([path]) => path.endsWith(COPY))) {
      const path = copy.slice(0, -COPY.length);
      const own = wordsIn(read(ws, path)).filter((each) => !wordsIn(teams).includes(each));
      save(ws, path, teams + own.map((each) => `- ${each}\n`).join(""));
      ws.remove(copy);
    }
  }

  const edits = {
    addLine(ws) {
      const path = oneOf(Object.keys(start).filter((each) => each.startsWith("skills/") && ws.has(each)));
      const lines = path && read(ws, path).split(/(?<=\n)/);
      if (lines)
        save(
          ws,
          path,
          lines.toSpliced(lines.length - below(Math.max(1, lines.length - 3)), 0, `- ${word()}\n`).join(""),
        );
    },
    log(ws) {
      const text = entry("2026-03-02", `${word()}${oneOf(["", "", "", " \0", " caf\xe9"])}`, "Be kind.", null);
      save(ws, ERRORS, read(ws, ERRORS) + (below(8) ? text : Buffer.from(text, "utf16le").toString("latin1")));
    },
    note(ws) {
      const path = oneOf([LEARNINGS, ".agents/april.md"]);
      save(ws, path, `${read(ws, path)}- ${word()}\n`);
    },
    addFile: (ws) => save(ws, `skills/${oneOf(["a", "b"])}/n${count}.md`, `- ${word()}\n`),
    keepSecret: (ws) => ws.write(SECRET, "{}"),
    deleteLine(ws) {
      const path = someFile(ws);
      const gone = path !== ERRORS && path && oneOf(wordsIn(read(ws, path)));
      if (!gone) return;
      meant.add(gone);
      save(ws, path, read(ws, path).replace(`- ${gone}\n`, ""));
    },
    async deleteFile(ws) {
      // The first sync is so that the yes is to this deletion alone.
      if (below(2) || (await sync(ws, "sync", "--restore")) !== 0) return;
      const path = someFile(ws);
      if (!path) return;
      for (const each of [path, ...wordsIn(read(ws, path))]) meant.add(each);
      ws.remove(path);
      await sync(ws, "sync", "--yes");
    },
    settle,
  };
  const commit = (ws) => tryGit(ws, "add", "-A") + tryGit(ws, "commit", "-m", "work");
  const gitActs = {
    commit,
    commitToo: commit,
    clean: (ws) => ws.git("clean", oneOf(["-fd", "-fd", "-fdx"])),
    restore: (ws) => tryGit(ws, "checkout", "--", "."),
    stash: (ws) => tryGit(ws, "stash", ...oneOf([[], ["-u"]])),
    pop: (ws) => orBackOut(ws, "stash", "pop"),
    reset: (ws) => tryGit(ws, "reset", oneOf(["--hard", "--hard", "--mixed"]), oneOf(["HEAD", "HEAD~1"])),
    branch: (ws) => tryGit(ws, "checkout", ...oneOf([["-b", "side"], ["side"], ["main"], ["-f", "main"]])),
    push: (ws) => commit(ws) + tryGit(ws, "push", "origin", "HEAD:main"),
    pull: (ws) =>
      tryGit(ws, "checkout", "--", ".") + orBackOut(ws, "pull", "--no-rebase", "--no-edit", "origin", "main"),
    revert(ws) {
      if (tryGit(ws, "rev-parse", "HEAD~1") === undefined || orBackOut(ws, "revert", "--no-edit", "HEAD") === undefined)
        return;
      const undone = ws
        .git("show", "--text", "--no-renames", "HEAD")
        .split("\n")
        .filter((line) => line.startsWith("-"));
      const deleted = ws.git("show", "--format=", "--name-only", "--no-renames", "--diff-filter=D", "HEAD").split("\n");
      for (const each of [...wordsIn(undone.join("\n")), ...deleted]) meant.add(each);
    },
    sparse: (ws) => tryGit(ws, "sparse-checkout", ...oneOf([["set", "src"], ["set", "skills/a"], ["disable"]])),
    freshClone: (ws) => folders.splice(folders.indexOf(ws), 1, clone()),
  };
  const syncs = {
    sync: (ws) => sync(ws, "sync"),
    syncToo: (ws) => sync(ws, "sync"),
    implied: (ws) => sync(ws, "run", "--due"),
    pullOnly: (ws) => sync(ws, "correct", "--error", word()),
  };

  /** A few things in one folder, as it takes several in a row to mislead a sync. */
  async function step() {
    const index = below(3);
    for (const acts of [edits, gitActs, gitActs, edits, gitActs, syncs].filter(() => below(3) > 0)) {
      const [name, act] = oneOf(Object.entries(acts));
      story.push(`${index} ${name}`);
      await act(folders[index]);
    }
  }

  /** Everyone settles what is open and syncs, and then all have the team's files. */
  async function converge() {
    for (const ws of folders) tryGit(ws, "sparse-checkout", "disable");
    for (const ws of [...folders, ...folders]) {
      story.push(`${folders.indexOf(ws)} ends`);
      settle(ws);
      if ((await sync(ws, "sync", "--restore")) === 0) continue;
      settle(ws);
      expect(await sync(ws, "sync", "--restore"), story.join("\n")).toBe(0);
    }
    const shared = folders.map((ws) =>
      Object.entries(ownFiles(ws))
        .filter(([path]) => path.endsWith(".md"))
        .sort(),
    );
    expect(shared, story.join("\n")).toEqual([shared[0], shared[0], shared[0]]);
  }
  return { folders, sync, step, converge };
}

test.each(SEEDS)("among edits, git and syncs, nothing is lost that nobody meant to delete (seed %i)", async (seed) => {
  const { folders, sync, step, converge } = await threeFolders(seed);
  for (const ws of folders) await sync(ws, "sync");
  for (let n = 0; n < STEPS; n++) await step();
  await converge();
});
