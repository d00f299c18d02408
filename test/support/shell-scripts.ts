// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the shell's syntax
// Generates scripts in which every command runs, whatever its conditions, unless it is only text.
// These scripts are really run, so nothing here may reset PATH, as `env -i`, `command -p` and `bash -l` do.
import fc from "fast-check";

const GIT_OPTIONS = [[], [], ["-C", "."], ["-c", "user.name=A B"], ["--no-pager", "-C", "my app"], ["--git-dir=.git"]];
const COMMANDS = [
  ["npm", "install"],
  ["npm"],
  ["docker", "run", "--rm", "node", "npm", "test"],
  ["git", "push"],
  ["git", "push", "-u", "origin", "docker"],
  ["git", "commit", "--amend", "--no-edit"],
  ["git", "commit", "-m", "npm: don't push", "--amend"],
  ["git", "commit", "-m", "push"],
  ["git", "commit", "-m", "--amend"],
  ["git", "log", "--grep", "git push"],
  ["pnpm", "add", "npm"],
  ["docker-compose", "push"],
];

const single = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const double = (text) => `"${text.replace(/[\\"$`]/g, "\\$&")}"`;
const escaped = (text) => text.replace(/[^\w/.\n-]/g, "\\$&").replaceAll("\n", "'\n'");
const ansi = (text) => `$'${text.replace(/[\\']/g, "\\$&").replaceAll("\n", "\\n")}'`;
const inHeredoc = (text) => text.replace(/[\\$`]/g, "\\$&");
const QUOTES = [single, single, double, double, escaped, ansi];
const SPELLINGS = [
  ...[escaped, escaped, escaped, single, double],
  (word) => `\\${word[0]}${escaped(word.slice(1))}`,
  (word) => `${double(word.slice(0, 2))}''${escaped(word.slice(2))}`,
  (word) => `$'\\x${word.charCodeAt(0).toString(16)}'${escaped(word.slice(1))}`,
];

/** Each starts the command that follows it. */
const WRAPPERS = [
  ...["sudo", "sudo -E", "sudo -u docker", "sudo -Hu npm --", "sudo -n A=npm", "env", "env -u npm A=1 B='git push'"],
  ...["nice", "nice -n 5", "nohup", "timeout 60", "timeout -k 5 -s TERM 1m", "timeout --signal=TERM 60"],
  ...["stdbuf -oL", "stdbuf -o L -e 0", "setsid -w", "ionice -t -c 3", "xargs", "xargs -n 1", "xargs -0n 1 -P 2"],
];

/** Each takes one simple command, and runs it unless it says otherwise. */
const AROUND_COMMAND = [
  (c, { pick }) =>
    `${pick(["command", "time", "time -p", "!", "A=1", "A='npm i' B=", "2>/dev/null", "</dev/null"])} ${c}`,
  (c) => `(exec ${c})`,
  (c, { pick }) => `echo a | xargs ${pick(["-I @@", "-I@@", "-0I @@"])} ${c}`,
  (c) => `find . -maxdepth 0 -exec ${c} \\;`,
  (c, { id }) => `run${id}() { "$@"; }; run${id} ${c}`,
  (c, { id }) => `retry${id}() { local n=$1; shift; "$@"; }; retry${id} npm ${c}`,
  (c, { id }) => `list${id}=(${c}); "\${list${id}[@]}"`,
  (c) => `(set -- ${c}; "$@")`,
  (c) => `bash -c '"$@"' docker ${c}`,
  (c) => `bash -c '"$0" "$@"' ${c}`,
  (c, { id }) => `none${id}=; $none${id} ${c}`,
  // These don't.
  (c, { pick }) => `${pick(["echo", ":", "printf '%s\\n'", "sudo -l", "sudo echo", "bash -c 'echo \"$@\"' _"])} ${c}`,
  (c, { id }) => `list${id}=(${c})`,
  (c, { id }) => `say${id}() { echo "$@"; }; say${id} ${c}`,
];

const SHELLS = ["bash", "sh", "bash -u", "bash +e -o pipefail", "bash --noprofile --norc", "sudo bash", "env sh"];

/** Each takes a script and runs it. No `;` follows the script: in `$(…)`, Bash 5.2 can lose one after a heredoc. */
const RUNNING = [
  (s, { q, pick }) => `${pick(SHELLS)} ${pick(["-c", "-Ec", "-c --"])} ${q(s)}`,
  (s, { q }) => `eval ${q(s)}`,
  (s) => `( ${s}\n)`,
  (s) => `{ ${s}\n} | cat`,
  (s) => `true | { ${s}\n}`,
  (s) => `{ ${s}\n} &\nwait`,
  (s) => `cd . && { ${s}\n}`,
  (s) => `false || { ${s}\n}`,
  (s) => `# it's a comment\n${s}`,
  (s) => `echo a#b \\# '#'; ${s}`,
  (s) => `if true; then ${s}\nfi`,
  (s) => `if ${s}\nthen :\nfi`,
  (s) => `for each in 1; do ${s}\ndone`,
  (s) => `while :; do ${s}\nbreak\ndone`,
  (s) => `case a in (b) ;; (a) ${s}\n;; esac`,
  (s, { id }) => `f${id}() { ${s}\n}\nf${id}`,
  (s, { id, isOld }) => `function f${id} { ${s}\n}\nexport -f f${id}\n${isOld ? "" : "bash -c "}f${id}`,
  (s, { id }) => `(trap f${id} EXIT; f${id}() { ${s}\n})`,
  (s) => `echo "a $( ${s}\n) b"`,
  (s, { id }) => `out${id}=$( ${s}\n)`,
  (s) => `: \${unset:-$( ${s}\n)}`,
  (s) => `[[ -n $( ${s}\n) ]]`,
  (s) => `echo \`${inHeredoc(s)}\n\``,
  (s) => `cat <( ${s}\n)`,
  (s, { id }) => `cat <<E${id}\n'$( ${s}\n)'\nE${id}`,
  (s, { id, pick }) => `${pick([...SHELLS, "bash -s a", "bash -", "sudo -s"])} <<'E${id}'\n${s}\nE${id}`,
  (s, { id }) => `bash <<E${id}\n${inHeredoc(s)}\nE${id}`,
  (s, { id }) => `cat <<-"E${id}" | sh\n\t${s}\n\tE${id}`,
  (s, { q }) => `bash <<< ${q(s)}`,
  (s, { q, pick }) => `${pick(["echo", "printf '%s\\n'"])} ${q(s)} | bash`,
  (s, { q, pick }) => `${pick(["bash", "bash <"])} <(echo ${q(s)})`,
  (s, { q, isOld }) => `${isOld ? "bash" : "source"} <(echo ${q(s)})`,
  (s, { q }) => `eval "$(echo ${q(s)})"`,
  (s, { q, id, pick }) => `text${id}=${q(s)}; ${pick(["eval", "bash -c"])} "$text${id}"`,
  (s, { q, id }) => `text${id}=${q(s)} bash -c 'eval "$text${id}"'`,
  (s, { q }) => `echo a | xargs sh -c ${q(s)} _`,
  (s, { id, pick }) =>
    `cat > s${id} <<'E${id}'\n${s}\nE${id}\n${pick(["bash ", ". ./", "sh < ", "chmod +x s*\n./"])}s${id}`,
];

/** Each holds a script as mere text, or as code that never runs. */
const IDLE = [
  (s, { q, pick }) => `${pick(["echo", "git commit -m", "pnpm run", "cat <<<", "bash -nc", "bash -c :"])} ${q(s)}`,
  (s, { q, id }) => `text${id}=${q(s)}; echo "$text${id}"`,
  (s) => `true ${s.replace(/^/gm, "# ")}`,
  (s, { id, pick }) => `cat <<${pick([`'E${id}'`, `"E${id}"`, `\\E${id}`])} > s${id}\n${s}\nE${id}`,
  (s, { id }) => `cat <<E${id}\n${inHeredoc(s)}\nE${id}`,
  (s, { id }) => `git commit -m "$(cat <<'E${id}'\n${s}\nE${id}\n)"`,
  (s, { id }) => `bash -c cat <<'E${id}'\n${s}\nE${id}`,
  (s, { id }) => `f${id}() { ${s}\n}`,
  (s, { q, pick }) => `echo ${q(s)} ${pick([">/dev/null | bash", "| xargs -0 echo", "| cat"])}`,
  (s, { q, id }) => `echo ${q(s)} > s${id}; echo : > s${id}; bash s${id}`,
];

/**
 * `bin` is the folder of the programs, `has` says whether a wrapper is among them, and `isOld` is for Bash 3,
 * which can't `source` a pipe and garbles some exported functions.
 * A script is built from a list of numbers, so that a failing one shrinks.
 */
export function shellScripts({ bin, has, isOld }) {
  const wrappers = WRAPPERS.filter((wrapper) => has(wrapper.split(" ")[0]));
  const choices = fc.array(fc.noBias(fc.nat(9999)), { minLength: 50, maxLength: 50 });
  const shape = fc.record({ choices, wrapped: fc.nat(3), depth: fc.nat(4) });
  return fc.array(shape, { minLength: 1, maxLength: 2 }).map((shapes) => {
    let id = 0;
    const scripts = shapes.map(({ choices, wrapped, depth }) => {
      let used = 0;
      const pick = (list) => list[choices[used++ % choices.length] % list.length];
      const apply = (layers, code) => pick(layers)(code, { pick, q: pick(QUOTES), id: ++id, isOld });
      const [program, ...args] = pick(COMMANDS);
      const words = [
        pick([program, program, `${bin}/${program}`]),
        ...(program === "git" ? pick(GIT_OPTIONS) : []),
        ...args,
      ];
      let code = words.map((word) => pick(SPELLINGS)(word)).join(pick([" ", " ", "\t", " \\\n  "]));
      for (let count = 0; count < wrapped; count++)
        code = `${pick(["", "", `${single(bin)}/`])}${pick(wrappers)} ${code}`;
      if (pick([false, true])) code = apply(AROUND_COMMAND, code);
      for (let count = 0; count < depth; count++) code = apply(pick([RUNNING, RUNNING, RUNNING, RUNNING, IDLE]), code);
      return code;
    });
    return scripts.join("\n");
  });
}
