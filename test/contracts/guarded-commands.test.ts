// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the shell's syntax
// What agents type that the comparison with Bash can't generate: other wrappers, and what only a run would settle.
import { expect, test } from "vitest";
import { COMMON_GUARDS, guardsOn } from "../support/guard-verdicts.js";

const judge = guardsOn(COMMON_GUARDS);

test.each([
  ...[
    "caffeinate -it 600",
    "chronic",
    "unbuffer -p",
    "strace -f -e trace=file -o log",
    "taskset -c 0,1",
    "chrt -f 10",
    "busybox timeout 5",
    "cross-env NODE_ENV=test",
    "arch -arm64",
    "xvfb-run -a -s '-screen 0 1x1x8'",
    "flock -w 5 /tmp/lock",
    "script -q /dev/null",
    "sudo -iu app",
    "/usr/bin/time -f %e",
    "command -p",
    "coproc",
    "git bisect run",
    "git submodule foreach --recursive",
    "ls | parallel -j 4",
  ].map((wrapper) => [`${wrapper} npm test`, "npm"]),
  ["flock /tmp/lock -c 'npm ci'", "npm"],
  ["script -qec 'npm ci' /dev/null", "npm"],
  ["script log --command='npm ci'", "npm"],
  ["env -S '-i A=1 npm' ci", "npm"],
  ["su - app -c 'npm ci'", "npm"],
  ["sudo su - app <<E\nnpm ci\nE", "npm"],
  ["sg docker -c 'docker ps'", "docker"],
  ["newgrp docker <<E\ndocker ps\nE", "docker"],
  ["parallel ::: ls 'npm ci'", "npm"],
  ["parallel 'git -C {} push' ::: a b", "push"],
  ["git rebase main -x 'git commit --amend -s --no-edit'", "amend"],
  ["git submodule foreach 'git push || :'", "push"],
  ["echo push origin | xargs git", "push"],
  ["printf '%s\\n' ls 'npm ci' | xargs -I{} sh -c '{}'", "npm"],
  ["source /dev/stdin <<< 'npm ci'", "npm"],
  [`bash -c "printf 'ls\\\\nnpm ci' | sh"`, "npm"],
  ["P=npm; $P i", "npm"],
  ['cd app && CMD="git push -u" && $CMD origin', "push"],
  ['NPM="$HOME/.nvm/bin/npm"; "$NPM" ci', "npm"],
  ['"$(command -v npm)" ci', "npm"],
  ["D=$(which docker); sudo $D ps", "docker"],
  ["for tool in node docker; do $tool --version; done", "docker"],
  ['for step in pull push; do git "$step"; done', "push"],
  ['each() { for c; do $c; done; }; each ls "npm ci"', "npm"],
  ['args=(commit); args+=(--amend); git "${args[@]}"', "amend"],
  ["export P=npm; bash -c '${P:-pnpm} i'", "npm"],
  ["env P=npm sh -c '$P i'", "npm"],
  ["eval P=npm; $P i", "npm"],
  ['git() { command git --no-pager "$@"; }; git push "$REMOTE"', "push"],
  ["command -v docker || docker() { :; }; docker ps", "docker"],
  ['f=$(mktemp); echo ls > "$f"; echo "npm ci" >> "$f"; sh "$f"', "npm"],
  ["tee /tmp/a.sh <<E >/dev/null\n#!/usr/bin/env bash\nnpm i $NAME\nE\ncd /tmp && ./a.sh", "npm"],
])("%j is stopped", (script, id) => {
  expect(judge(script)).toEqual({ stopped: [id], undecided: [] });
});

test.each([
  "which npm docker; type npm; man npm; command -V docker; hash npm; whereis docker",
  "ls -l $(which npm); cat ~/.npmrc; cd docker; pgrep -f npm",
  "sudo usermod -aG docker $USER; sudo systemctl restart docker; sudo -e docker",
  "timeout --help npm",
  "script -q /dev/null grep -c npm package.json",
  "flock lock grep -c npm package.json",
  "env -S 'echo a; npm i'",
  "git log -S push --author push",
  "git commit -m \"$(echo 'Never --amend or push' | fold)\"",
  'git add "$FILE" && echo "Ready to push"',
  "grep -rl push src | xargs git add",
  '$EDITOR notes.md; "$PYTHON" a.py; echo "Use npm"',
  'eval "$(fnm env)"; echo npm',
  "curl -fsSL https://get.docker.com | sh",
  'for tool in npm docker; do command -v "$tool"; done',
  "P=npm; P=pnpm; $P i",
  "P=pnpm; (P=npm); P=npm true; $P i",
  'npm() { pnpm "$@"; }; npm i',
  "f() { npm i; }; sudo f; (g() { npm i; }); g",
  "printf 'echo %s\\n' a npm | sh",
  "echo 'npm i' >&2 | sh",
  "echo 'npm i' | xargs sh -c 'echo \"$@\"'",
  "echo commit --amend | xargs -n 1 git help",
  "bash 3<<E\nnpm i\nE",
  "cat > a.py <<E\n#!/usr/bin/env python3\ndocker = 1\nE\n./a.py",
  "echo 'npm i' > a.sh; sed -i s/npm/pnpm/ a.sh; sh a.sh",
])("%j passes", (script) => {
  expect(judge(script)).toEqual({ stopped: [], undecided: [] });
});

test.each([
  ["${PM:-npm} install", "npm"],
  ["if [ -f pnpm-lock.yaml ]; then P=pnpm; else P=npm; fi; $P i", "npm"],
  ["[ -f pnpm-lock.yaml ] && P=pnpm || P=npm; $P i", "npm"],
  ["P=npm; bash -c '$P i'", "npm"],
  ["$SUDO docker ps", "docker"],
  ['[ -n "$DRY" ] && RUN=echo; $RUN npm i', "npm"],
  ["[ -f package-lock.json ] && PM=npm; $PM i", "npm"],
  ['D=$(command -v podman || command -v docker); "$D" ps', "docker"],
  ['F=; [ -n "$FIX" ] && F=--amend; git commit $F -m a', "amend"],
  ["echo 'npm i' | sed s/i/ci/ | sh", "npm"],
  ["while read -r c; do $c; done <<E\ngit push\nE", "push"],
  ["echo push | sort | xargs git", "push"],
  ["echo 'a; npm i", "npm"],
])("%j is undecided", (script, id) => {
  expect(judge(script)).toEqual({ stopped: [], undecided: [id] });
});

test("a guard is undecided where an unknown word may be the one that excuses the command", () => {
  const unsigned = guardsOn({ signed: { value: "git commit", without: "-s" } });
  expect(unsigned("git commit ${SIGN:--s} -m a")).toEqual({ stopped: [], undecided: ["signed"] });
  expect(unsigned('git commit -m a "$FILE"')).toEqual({ stopped: ["signed"], undecided: [] });
});

test.each([
  ["git stash push", ["word"]],
  ["git checkout -b push", ["word"]],
  ["git -C app --no-pager push", ["word", "push"]],
  ["git push --force-with-lease", ["word", "push"]],
  ["git push origin main --force", ["word", "push", "force"]],
  ["git push -uf origin", ["word", "push", "force"]],
  ["git push origin +main", ["word", "push", "force"]],
])("%j is told apart by a guard's pattern", (script, stopped) => {
  const verdict = guardsOn({
    word: "git push",
    push: { value: "git push", matching: "^(-[Cc] \\S+ |-\\S+ )*push( |$)" },
    force: { value: "git push", matching: " (--force|-[a-z]*f[a-z]*|\\+\\S+)( |$)" },
  })(script);
  expect(verdict).toEqual({ stopped, undecided: [] });
});

test("a message from a file is known only if the script wrote all of that", () => {
  const ticket = guardsOn({ ticket: { value: "git commit", withoutMessage: "Ticket:" } });
  const commit = 'git commit -m "$(cat notes)"';
  expect(ticket(`echo Fix > notes; ${commit}`)).toEqual({ stopped: ["ticket"], undecided: [] });
  for (const writes of ["echo Fix >> notes", "echo Fix > notes; git log -1 >> notes"])
    expect(ticket(`${writes}; ${commit}`)).toEqual({ stopped: [], undecided: ["ticket"] });
});
