import fc from "fast-check";
import { expect, test } from "vitest";
import { SEEDED } from "../../../test/support/arbitraries.js";
import { commandsIn, readScript } from "./shell.js";
import { editsBy } from "./shell-edits.js";

const runsZap = (script) => commandsIn(script).some((words) => /(^|\/)zap$/.test(words[0]) && words[1] === "it");

test.each([
  "zap it",
  "a; b && zap it || c",
  "a | zap it 2>&1 | b",
  "(cd x && { zap it; }) &",
  "if a; then b; else zap it; fi",
  "for f in *; do zap it; done",
  "while zap it; do :; done",
  "case $x in a) zap it;; esac",
  "f() { zap it; f; }; f",
  "A=1 B='x y' zap it",
  "A=$(zap it)",
  "export A=$(zap it)",
  "/usr/local/bin/zap it",
  `"zap" 'it'`,
  "z\\ap \\\n it",
  "$'\\x7aap' it",
  'echo "now $(zap it)"',
  "echo `zap it`",
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the shell's syntax
  "echo ${x:-$(zap it)}",
  "diff <(zap it) b",
  "[[ -n $(zap it) ]]",
  "echo $(( $(zap it) + 1 ))",
  "cat <<END\n$(zap it)\nEND",
  "sudo -Eu root zap it",
  "sudo -uroot -- env -u A B=1 nice -n 5 zap it",
  "sudo -ulee zap it",
  "env -S 'zap it'",
  "ls | xargs -n 1 -I{} zap it {}",
  "time zap it",
  "timeout -s KILL 5s zap it",
  "nohup command zap it &",
  "bash -euo pipefail -c 'a; zap it'",
  `/bin/zsh -lc "sh -c 'zap it'"`,
  "bash ./zap it",
  "bash <<'END'\nzap it\nEND",
  "echo 'zap it' | sh",
  'eval "zap it"',
  "trap 'zap it' EXIT",
  "find . -exec ls {} + -execdir zap it {} \\;",
])("%j runs the command", (script) => {
  expect([runsZap(script), readScript(script).fault]).toEqual([true, undefined]);
});

test.each([
  "echo zap it",
  "echo 'a; zap it'",
  "echo '$(zap it)'",
  'echo "\\$(zap it)"',
  "ls # ; zap it",
  "cat <<END\nzap it\nEND",
  "cat <<'END'\n$(zap it)\nEND",
  `git commit -m "$(cat <<'END'\nDon't \`zap it\` :)\nEND\n)"`,
  "f() { zap it; }",
  "command -v zap it",
  "bash -n zap it",
  "bash -c 'echo $0' 'zap it'",
  "sudo -u zap it",
  "sudo -l zap it",
  "ssh host 'zap it'",
])("in %j it is only data", (script) => {
  expect([runsZap(script), readScript(script).fault]).toEqual([false, undefined]);
});

test("commands come in the order in which they run, and a wrapper is one of them", () => {
  expect(commandsIn('sudo kill "$(pgrep a)"; > empty')).toEqual([
    ["pgrep", "a"],
    ["sudo", "kill", "$(pgrep a)"],
    ["kill", "$(pgrep a)"],
  ]);
});

test.each([
  ["an open quote", 'zap it; echo "a'],
  ["a broken inner script", `zap it; bash -c 'if a; then'`],
  ["deep nesting", `zap it; ${"echo $(".repeat(3000)}${")".repeat(3000)}`],
  ["a variable that doubles", `zap it; a=x; ${"a=$a$a; ".repeat(60)}`],
  ["endless redirects", `zap it; a${">b".repeat(3000)}`],
  ["endless wrappers", `zap it; ${"sudo ".repeat(3000)}a`],
  [
    "functions that double",
    `zap it; ${Array.from({ length: 30 }, (_, i) => `f${i}() { f${i + 1}; f${i + 1}; };`).join(" ")} f0`,
  ],
])("a script with %s gives what could be read, and a fault", (_, script) => {
  expect([runsZap(script), typeof readScript(script).fault]).toEqual([true, "string"]);
});

test.each([
  ["echo hi > a.txt 2>/dev/null", { "a.txt": "hi\n" }],
  ["make >> log 2>&1", { log: "" }],
  ["echo hi 2> err", { err: "" }],
  ["cat > src/a.ts <<'END'\nlet a = $b;\nEND", { "src/a.ts": "let a = $b;\n" }],
  ["printf '%s\\n' one two | sudo tee -a a b", { a: "one\ntwo\n", b: "one\ntwo\n" }],
  ["cat > a <<END\n\\$b \\n\nEND", { a: "$b \\n\n" }],
  ["for f in a b; do echo $f > $f.txt; done", { "a.txt": "a\n", "b.txt": "b\n" }],
  [
    'F="a b"; rm $F; wipe() { rm "$@"; }; wipe "$HOME/c"; echo d e | xargs rm',
    { a: "", b: "", "~/c": "", d: "", e: "" },
  ],
  ["F=a; F=b true; eval 'cd src'; sudo cd lib; rm $F", { "src/a": "" }],
  ["{ echo hi; } > a", { a: "hi\n" }],
  ["cd src && touch ./a; (cd ..; rm -rf b); rm -- -c", { "src/a": "", b: "", "src/-c": "" }],
  ["sed -i '' 's/a/b/' a b", { a: "b", b: "b" }],
  ["sed -i.bak -e s/a/b/ -e s/c/d/ a", { a: "b\nd" }],
  ["perl -pi -e 's/a/b/' a", { a: "b" }],
  ["mv a lib/", { a: "", "lib/a": "" }],
  ["cp -r x/a b", { b: "" }],
  ["cp x/a y/b lib", { "lib/a": "", "lib/b": "" }],
  ["git mv a b; git rm c; git rm --cached d", { a: "", b: "", c: "" }],
  ["git restore -s HEAD~1 a.ts; git restore --staged b.ts; git restore -SW c.ts", { "a.ts": "", "c.ts": "" }],
  ["git checkout main; git checkout HEAD~1 -- a.ts b.ts", { "a.ts": "", "b.ts": "" }],
  ["cd src; touch /tmp/a ~/b", { "/tmp/a": "", "~/b": "" }],
  ["sed -n 1p a; cat b < c >&2; echo 'x > y'; make | tee >(wc)", {}],
])("%j edits %j", (script, edits) => {
  const found = readScript(script).commands.flatMap(editsBy);
  expect(Object.fromEntries(found.map(({ path, added }) => [path, added]))).toEqual(edits);
});

test("a long heredoc with many expansions is read in full", () => {
  const script = `cat > a <<END\n${"$(date +%s) $NAME\n".repeat(1000)}END\nzap it`;
  expect([runsZap(script), readScript(script).fault]).toEqual([true, undefined]);
});

const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

test("any words come back whole through any wrappers", () => {
  const wrappers = [
    (script) => `bash -c ${quoted(script)}`,
    (script) => `sudo env A=1 sh -ec ${quoted(script)}`,
    (script) => `eval ${quoted(script)}`,
    (script) => `echo "$( ${script} )"`,
    (script) => `( ${script} ) | cat`,
    (script) => `if true; then ${script}; fi`,
  ];
  fc.assert(
    fc.property(fc.array(fc.string()), fc.array(fc.constantFrom(...wrappers), { maxLength: 4 }), (args, around) => {
      const script = around.reduce((inner, wrap) => wrap(inner), ["zap", ...args.map(quoted)].join(" "));
      expect(commandsIn(script).filter(([program]) => program === "zap")).toEqual([["zap", ...args]]);
    }),
    SEEDED,
  );
});

test("no mix of shell syntax throws, and quoting it runs none of it", () => {
  const pieces = [
    "zap",
    " ",
    "\n",
    "$(",
    ")",
    "`",
    '"',
    "'",
    "<<E",
    "E",
    "|",
    "&&",
    ";",
    "{ ",
    "}",
    "f()",
    "eval ",
    ">",
    "\\",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { size: "medium" }), (parts) => {
      const text = parts.join("");
      readScript(text).commands.flatMap(editsBy);
      expect(commandsIn(`echo ${quoted(text)}`)).toEqual([["echo", text]]);
    }),
    SEEDED,
  );
});
