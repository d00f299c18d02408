export const HIDDEN = "[REDACTED]";

/** One form that a secret takes. */
export interface SecretRule {
  /** What a match can begin with, in any case. The pattern is tried only where the first three characters stand. */
  starts: readonly string[];
  /** Sticky. Its first group is the lead-in, which stays so that a reader can tell what was there. */
  pattern: RegExp;
  /** What the match becomes, if that is not its lead-in and the mark. */
  hide?: (match: RegExpExecArray) => string;
}

/** `starts` is a list, separated by "|". */
function secretRule(starts: string, leadIn: string, secret: string, flags = ""): SecretRule {
  return { starts: starts.split("|"), pattern: new RegExp(`(${leadIn})${secret}`, `y${flags}`) };
}

// In text that is quoted as JSON, "\n" ends a word too.
const FREE = String.raw`(?:(?<![a-zA-Z\d])|(?<=\\[nrt]))`;
const APART = String.raw`(?:(?<![\w-])|(?<=\\[nrt]))`;
// A name such as "hf_hub_download_to_folder" has only short words.
const RANDOM = String.raw`(?=[\w+/-]{0,80}[\dA-Z]|[a-z]{20})(?=[\w+/-]{0,80}[a-zA-Z\d]{10})`;

function prefixed(prefixes: string, body: string, start = APART): SecretRule {
  const starts = prefixes.split(/\s+/).join("|");
  return secretRule(starts, "", `${start}(?:${starts.replaceAll(".", "\\.")})${body}`);
}

/** Keys that are known by their provider's prefix. */
const KEYS = [
  prefixed(
    `ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- glptt- hf_ whsec_ xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-
    pypi- ya29. GOCSPX- gsk_ xai- pplx- nvapi- tvly- csk- r8_ lsv2_ pcsk_ dop_v1_ doo_v1_ dor_v1_ shpat_ shpss_ shpca_ shppa_
    sq0atp- sq0csp- lin_api_ ntn_ figd_ sbp_ sb_secret_ sntrys_ sntryu_ glsa_ glc_ dckr_pat_ PMAK- NRAK- hvs. hvb. dp.pt.
    dp.st. pscale_tkn_ pscale_pw_ rubygems_ tskey- xkeysib- nfp_ fo1_ ATATT ABSK AGE-SECRET-KEY-`,
    String.raw`${RANDOM}[\w+/=-]{16,}`,
    FREE,
  ),
  prefixed("sk- sk_live_ sk_test_ rk_live_ rk_test_", String.raw`(?=[\w-]{0,200}(?:[\dA-Z]|[a-z]{20}))[\w-]{16,}`),
  prefixed("npm_ sk_ secret_ dapi key-", String.raw`(?=[a-zA-Z]{0,40}\d)[a-zA-Z\d]{32,}`),
  prefixed("AKIA ASIA ABIA ACCA", String.raw`[A-Z\d]{16}\b`, FREE),
  prefixed("dwn_", String.raw`[a-z\d-]{1,40}_[\da-f]{64}`, ""),
  prefixed("AIza", String.raw`[\w-]{30,}`, FREE),
  prefixed("SG.", String.raw`[\w-]{16,}\.[\w-]{16,}`),
  prefixed("eyJ", String.raw`[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}`),
  // A Telegram bot's number stays.
  secretRule(":AA", String.raw`(?<=\d{8}):`, String.raw`AA[\w-]{33}(?![\w-])`),
];

const URL_USER = String.raw`[^\s:/@]{0,200}`;
const URLS: SecretRule[] = [
  secretRule(
    "://",
    `://${URL_USER}:`,
    String.raw`(?!(?<=https?://${URL_USER}:)\d+[/?#]|(?:\$\{?[A-Z_]+\}?|\$?\{\w+\}|<[\w-]+>)@)[^\s"]{1,200}(?<!\[REDACTED\\?\])(?=@[\w[])`,
  ),
  {
    ...secretRule("://", "://", String.raw`([\w.~%+=-]{12,400})(?=(:[^\s/@]{0,200})?@[\w[])`),
    hide: ({ 0: found, 2: user = "", 3: password }) =>
      looksRandom(user, password ? 20 : 12) || /^[a-z]{24,}$/i.test(user) ? `://${HIDDEN}` : found,
  },
  // Whoever has a webhook's address can post to it.
  secretRule(
    "hooks|discord|.office|open.|maker",
    String.raw`(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api(?:/v\d+)?/webhooks|\.office\.com/webhook(?:b2)?|hooks\.zapier\.com/hooks/catch|hook\.[\w.]{0,10}make\.com|open\.(?:feishu\.cn|larksuite\.com)/open-apis/bot/v2/hook|maker\.ifttt\.com/[\w/-]{1,80}/key)/`,
    String.raw`(?=[\w/@-]{0,200}\d|[\w/]{16})[\w/@-]{12,}`,
  ),
  secretRule(
    "sig",
    "(?:sig(?<=[?&]sig)|signature(?<=[?&](?:X-Amz-|X-Goog-)?signature))=",
    String.raw`[\w+/=%-]{8,}`,
    "i",
  ),
  secretRule("key", "key=(?<=[?&]key=)", String.raw`(?=[a-z-]{0,40}\d)[\w-]{24,}`, "i"),
];

const COOKIE_SETTING = /^(?:path|domain|expires|max-age|samesite|priority)$/i;
const HEADERS: SecretRule[] = [
  secretRule(
    "Bearer",
    String.raw`${FREE}Bearer[ \t]{1,20}(?:token[: \t]{1,20})?["'*\x60]{0,3}`,
    String.raw`(?=[\w.~+/-]{0,23}\d|[\w.~+/-]{24})[\w.~+/-]{8,}=*`,
    "i",
  ),
  secretRule(
    "Authorization",
    String.raw`Authorization\\?["']?[ \t]{0,20}[:=][ \t]{0,20}\\?["']?(?:(?:Basic|Token|Bearer|Bot|Api-?Key|Key|OAuth|SSWS|Negotiate|NTLM)[ \t]{1,20}|(?=[a-z_-]{0,40}\d)(?=[\w.~+/-]{20}))`,
    String.raw`(?!tokens?\b)[\w.~+/-]{8,}=*`,
    "i",
  ),
  {
    ...secretRule(
      "Cookie|curl",
      String.raw`cookie\\?["']?(?::|(?<=--cookie) )[ \t]{0,4}\\?["']?|curl (?:[^\s|;]{1,200} ){0,12}?-b ["']?`,
      String.raw`((?:[\w.-]{1,100}=[^\s;"'\x60\\]{0,4096}(?:; ?)?){1,50})`,
      "i",
    ),
    hide: ({ 1: leadIn, 2: cookies = "" }) =>
      leadIn +
      cookies.replace(/(?<![^; ])([\w.-]+)=(?![$<{[%])(?!value\b)[^\s;]{3,}[^\s;,.]/g, (cookie, name: string) =>
        COOKIE_SETTING.test(name) ? cookie : `${name}=${HIDDEN}`,
      ),
  },
];

const IN_QUOTES = String.raw`(?![$<{[%*:?]|\\\[|\.\.\.|…)[^\s"'\\][^"'\\\r\n]{0,200}(?=\\?["'])`;
const ONE_WORD = String.raw`(?![$<{%*=]|\.\.\.)[^\s"'\x60\\[…]+`;
const SECRET_VARIABLE = String.raw`(?:[A-Z\d_]{0,40}(?:PASSWORD|PASSWD|_PASS|SECRET|(?:SECRET|API|AUTH)_KEY|_SALT))`;
/** Statements that set a password, which may then be any word. */
const STATEMENTS: SecretRule[] = [
  secretRule(
    "identified",
    String.raw`identified (?:with \w{1,40} )?by (?:password )?(?<=(?:\b(?:user|grant)\b|@)[^\n;]{1,200})\\?["'](?<!\b(?:is|are|be|was|were) identified by \\?.)`,
    IN_QUOTES,
    "i",
  ),
  secretRule(
    "IDENTIFIED",
    "IDENTIFIED (?:WITH \\w{1,40} )?BY (?!PASSWORD |RANDOM )[\"']?",
    String.raw`(?=\w)[\w#$!@]+(?=["';]| [A-Z]{4}|\r?\n|$)`,
  ),
  secretRule(
    "password",
    String.raw`password(?= \\?["'])(?<=\b(?:(?:create|alter) (?:user|role) [^;]{1,120}|(?:encrypted|login) )password) \\?["']`,
    IN_QUOTES,
    "i",
  ),
  secretRule("auth", String.raw`auth(?:=| = )?\(\\?["'][^"'\r\n]{1,100}["'], ?\\?["']`, IN_QUOTES, "i"),
  secretRule("jdbc:oracle", String.raw`jdbc:oracle:\w{1,10}:\w{1,100}/`, String.raw`(?![$<{%[])[^\s@]{1,200}(?=@)`),
  // A .netrc file.
  secretRule(
    "password",
    String.raw`password(?<=\bmachine \S{1,100}\s{1,20}login \S{1,100}\s{1,20}password)[ \t]{1,20}`,
    ONE_WORD,
  ),
  secretRule("ENV |setenv|setx", String.raw`\b(?:ENV|setenv|setx) ${SECRET_VARIABLE} {1,20}["']?`, ONE_WORD),
  secretRule(
    "define|setenv",
    String.raw`(?:define|[sS]etenv)\( ?\\?["']${SECRET_VARIABLE}\\?["'], {0,20}\\?["']`,
    IN_QUOTES,
  ),
];

const LABELLED: SecretRule[] = [
  secretRule(
    "AKIA|ASIA",
    String.raw`\bA[KS]IA[A-Z\d]{16}\b[\s\S]{0,80}?`,
    String.raw`(?<![\w+/])[A-Za-z\d+/]{40}(?![\w+/])`,
  ),
  secretRule("secret", String.raw`secret[ _]access[ _]key\W{1,6}(?:is |was )?`, String.raw`[a-z\d+/]{40}`, "i"),
  secretRule("key", "key=(?<=(?:Account|SharedAccess)Key=)", String.raw`[\w+/=%-]{8,}`, "i"),
  secretRule(
    "-u |-u=|--user",
    String.raw`(?<!\S)(?:-u|--user)[ =]["']?[\w.@-]{1,100}:`,
    String.raw`(?![$<{[]|\\\[|\d+\b)[^\s"'\x60]{3,}`,
  ),
  {
    // A key whose end marker is missing is hidden for as long as its lines look like a key's.
    ...secretRule(
      "BEGIN",
      "BEGIN (?<=-----BEGIN )[A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----",
      String.raw`((?:(?!-----|\n#)[\s\S]){0,16000}(?=-----END)|(?:(?:\s|\\n){1,80}[A-Za-z0-9+/=]{20,}){1,1000})`,
    ),
    hide: ({ 1: begin, 2: body = "" }) => begin + body.replace(/\S[^\r\n]*/g, HIDDEN),
  },
];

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
const COMMAND_PASSWORDS = Object.entries(LEAD_INS).map(([starts, leadIn]) =>
  secretRule(starts, `${leadIn}["']?`, PASSWORD),
);

/** Secrets that are known by their form or their place, in order of precedence. */
export const FORM_RULES: readonly SecretRule[] = [
  ...COMMAND_PASSWORDS,
  ...LABELLED,
  ...STATEMENTS,
  ...HEADERS,
  ...URLS,
  ...KEYS,
];

// Such as "user-settings-v2" or "toBase64String".
export const WORDS =
  /^(?:(?:[A-Z]?[a-z]{2,20}(?![a-z])|[A-Z]{2,20}(?![A-Za-z])|v(?=\d))(?:\d{1,4}(?!\d))?[_./:-]?(?:\d{1,4}(?:[_./:-]|$))*){2,12}$/;

export function isMixed(value: string): boolean {
  return /[a-z]/i.test(value) && /\d/.test(value);
}

export function looksRandom(value: string, shortest: number): boolean {
  return value.length >= shortest && isMixed(value) && (/\d[a-z]|\d[A-Za-z]+\d/.test(value) || !WORDS.test(value));
}
