import { secretRule } from "./secret-rule.js";

const GAP = String.raw`(?:[ \t]|\\\r?\n){1,20}`;
const WORD = String.raw`(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|(?!\\\r?\n)[^\s"'\x60|;&]){1,200}`;
const OPERAND = `(?:${GAP}(?!-)${WORD})?`;
// Two plain words in a row end the command, so that a sentence which names it doesn't reach another's option.
const OPTIONS = `${OPERAND}(?:${GAP}-${WORD}${OPERAND}){0,12}?${GAP}`;

const SMALL_WORD =
  `(?:an?|the|is|are|was|and|or|but|to|in|on|of|for|with|without|as|at|by|from|if|when|it|its|that|this|
  you|your|not|no|so|can|will|must|should|instead|because|flags?|options?|arguments?|switch|parameters?)`.replace(
    /\s/g,
    "",
  );
// "--password flag" and "-a exposes the password" speak of the option.
const NOT_PROSE = String.raw`(?!${SMALL_WORD}[.,:)]?(?![^\s\x60])|[a-z]{1,20}s ${SMALL_WORD} ?\b)`;
const THEN = `(?:=|${GAP}${NOT_PROSE})`;

const READS_A_SECRET = String.raw`(?:--pass(?:word|phrase)-(?:stdin|fd)|--with-token|\bsecrets? (?:set|put|create)|\bsudo -S|\bchpasswd)\b`;
const PIPED = String.raw`(?=(?:"[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s"'|]{1,200})(?:${GAP})?\|(?:[^|;&\n]|(?<=\\\r?)\n){0,200}?${READS_A_SECRET})`;

/** What stands before the password, under the words that it starts with. The same letter is a port or a path to other commands. */
const LEAD_INS = {
  "mysql|mariadb": String.raw`(?<!lib/|etc/|log/)\b(?:mysql|mariadb)[a-z_-]{0,16}${OPTIONS}-p(?!\d+:\d|(?:rint0?|rune|erm|ath)\b)`,
  "7z |7za|7zz": String.raw`\b7z[az]? [a-z]${OPTIONS}-p`,
  sshpass: String.raw`\bsshpass(?: -v)?${GAP}-p${THEN}?`,
  "redis|valkey": String.raw`\b(?:redis|valkey)-cli${OPTIONS}-a${THEN}`,
  " login": String.raw` login(?<=\b(?:docker|podman|buildah|skopeo|nerdctl|oras|registry|az|acr|oc|cf) login)${OPTIONS}-p${THEN}?`,
  mongo: String.raw`(?<!-\w{1,20} )\bmongo(?:sh|dump|restore|export|import)?${OPTIONS}-p${THEN}(?!\d+:\d)`,
  "sqlcmd|bcp|zip|unzip|mosquitto": String.raw`\b(?:sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub)${OPTIONS}-P${THEN}`,
  ldap: String.raw`\bldap[a-z]{3,8}${OPTIONS}-w${THEN}`,
  curl: String.raw`\bcurl(?:${GAP}${WORD}){0,24}?${GAP}(?:-[sSfLkiv]{0,5}[uU]|--(?:proxy-)?user)(?:=|${GAP})?["']?[\w.@$-]{1,100}:`,
  pass: String.raw`(?:(?=pass)(?<=(?<![\w-])--(?:(?!no-|ask-|skip-|prompt-)[a-z]{1,12}-)?)pass(?:word|wd|phrase)|pass(?<=(?<![\w-])(?:--(?:require)?|-store|-key)pass))${THEN}`,
  secret: String.raw`secret(?<=\bgh secret) set${OPTIONS}(?:--body|-b)${THEN}`,
  "echo|printf": String.raw`\b(?:echo(?: -n)?|printf(?: ["']?%s(?:\\n)?["']?)?) ${PIPED}`,
  "<<<": String.raw`<<<(?<=${READS_A_SECRET}[^|;&\n]{0,100}<<<) ?`,
  "-pass": String.raw`(?<![\w-])-pass(?:in|out)? pass:`,
  "MYSQL_PWD|SSHPASS|REDISCLI_AUTH": String.raw`\b(?:MYSQL_PWD|SSHPASS|REDISCLI_AUTH)=`,
};

// Not a variable, a placeholder or the next option.
const PASSWORD = String.raw`(?![$<{[%*=-]|\\\[|\.\.\.|…)(?:(?<=")[^"\s][^"\n]{0,200}(?=")|(?<=')[^'\s][^'\n]{0,200}(?=')|(?!\\\r?\n)[^\s"'\x60;|]+)`;

/** Passwords on a command line. */
export const COMMAND_PASSWORDS = Object.entries(LEAD_INS).map(([starts, leadIn]) =>
  secretRule(starts, `${leadIn}["']?`, PASSWORD),
);
