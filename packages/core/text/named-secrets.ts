import { HIDDEN, isMixed, looksRandom, type SecretRule, WORDS } from "./secret-rules.js";

/** A password may be any word. A credential's name leaves no doubt. A key or a token is often something else. */
type Kind = "password" | "credential" | "doubtful";

const ENDING = String.raw`(?: (?:base|value|string|b64|base64|hex|prod|production|staging|dev|test|live|old|new))? ?\d*$`;
const ending = (words: string): RegExp => new RegExp(`(?:${words})${ENDING}`);

const NOT_A_SECRET = ending(
  String.raw`\b(?:primary|foreign|sort|partition|cache|idempotency|dedup|object|public|pub|publishable|host|row|issue|project|s3) key|\b(?:page|next|request|continuation|sync|cancellation) token`,
);
// Such as API_KEY_STAGING_EU, but not what only tells of a secret.
const SECRET_WITHIN =
  /^(?!.*_(?:ID|NAME|ARN|FILE|PATH|URL|HASH|SHA\d*|TYPE|VERSION)$)(?:\w*_)?(?:PASSWORD|API_?KEY|TOKEN|PAT$)(?:_|$)/;
const KINDS: readonly [Kind, RegExp][] = [
  ["password", ending(String.raw`pass ?(?:word|wd|phrase|code)|\w (?:pwd|pw)|\b(?:db|smtp|user|admin|root) ?pass`)],
  [
    "credential",
    ending(
      "secret|(?:api|access|secret|private|signing|encryption|master|licen[cs]e|auth|app) ?key|(?:api|access|auth|refresh|bearer|bot|session) ?token",
    ),
  ],
  [
    "doubtful",
    ending(String.raw`token|\b(?:key|pass|pwd|auth|credentials?|creds|salt|cookie)|(?:php|j)sess(?:ion)?id`),
  ],
];

// A variable, a placeholder, a path, or a word that only stands for a value.
const NO_VALUE =
  /^(?:[$<{[(%*=…]|\.\.|[~.]?\/(?![\w+/]{39})|#\{|--|https?:|(?:your|insert|replace|enter)[ _-])|\.\.\.$|…|REDACTED|xxxx|^(?:true|false|null|nil|none|undefined|string|number|boolean|required|optional|redacted|unset|empty|missing|hidden|include|inherit|same-origin)$/i;
const VARIABLE_NAME = /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$/;
// A call, an index, a type or a property.
const CODE =
  /^[!&@]?[a-z_][\w:.?-]*(?:[([]|<[a-z]+\b)|^[a-z_]{1,20}(?:[?!]?(?:\.|->|::)[a-z_]\w{0,32})+!?$|^u?int\d+\w*$/i;
function kindOf(name: string): Kind | undefined {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/[\W_]+/g, " ")
    .trim()
    .toLowerCase();
  if (NOT_A_SECRET.test(words)) return undefined;
  if (/^[A-Z\d_]+$/.test(name) && /\w pass$/.test(words)) return "password";
  if (/^[A-Z\d_]+$/.test(name) && /\w token$|\bsecret (?!name|id|arn|file|path)/.test(words)) return "credential";
  const kind = KINDS.find(([, pattern]) => pattern.test(words))?.[0];
  return kind ?? (name === "sessionid" || SECRET_WITHIN.test(name) ? "doubtful" : undefined);
}

/** Whether a variable's value may be hidden wherever it stands. A dummy such as "test-key" is also ordinary text. */
export function isSecretVariable(name: string, value: string): boolean {
  // A hook asks this of every variable, and few names are worth compiling the patterns for.
  const kind = MAY_BE_SECRET.test(name) ? kindOf(name) : undefined;
  if (kind === undefined || value.length < 8 || NO_VALUE.test(value)) return false;
  if (kind === "doubtful") return looksRandom(value, 12);
  return value.length >= 20 || !/^[A-Za-z]?[a-z _.-]*$|^[A-Z_]*$|^\d{0,11}$/.test(value);
}

// Quotes, emphasis and code marks, which people put around a name and its value. Quoted JSON escapes its quotes.
const MARKS = String.raw`(?:\\?["']|[*\x60]){0,3}`;
const SIGN = String.raw`\]?(?:(?:: ?\w{3,6})?[ \t]{0,20}(?::=|=>|=)|[ \t]{0,4}[:：]|,?\s{1,40}"?value"?:| is:?| was:?|>| (?<=--[\w-]{1,60} ))`;
const QUOTED = String.raw`(?<=")[^"\s](?:[^"\r\n\\]|\\[^"nr\r\n]){0,200}(?=\\?")|(?<=')[^'\s][^'\r\n]{0,200}(?=')`;
// A ";" belongs to the value if what follows is no command or further setting.
const SEMICOLON = String.raw`;(?=[\w;!@#%^*+-]{1,40}(?:(?<=\d[a-z]\w{0,20}|\w[!@#%^*]\w{0,20})[.,]?(?![^\s"'\x60\\])|(?<=\d)(?![^\r\n])))`;
const BARE = String.raw`(?=[^\s\\])(?:[^\s"'\x60;&\\<]|${SEMICOLON}|&(?![\w-]{1,40}=|&|\w{2,4};)|<(?!/)|\\[_*])`;
// What is longer is a key, which holds no further name. That keeps a long line of names from being read once for each.
const BARE_VALUE = String.raw`(?:${BARE}){1,128}(?:(?<=[\w+/.%~-]{8})[\w+/.%~-]*={0,2})?`;
const STARTS = "pass|pwd|_pw|_pat|secret|token|key|auth|cred|salt|cookie|sess";
const MAY_BE_SECRET = new RegExp(STARTS.replaceAll("_", ""), "i");
const NAME_BEFORE = /(?<=((?:\b(?:api|access|secret|private|license) )?(?:(?!(?<=\\)[nrt])[\w-]){0,60}))/iy;

/** Values that are known by their name: `NAME=value`, `name: value`, `--name value` and the like. */
export const NAMED_SECRETS: SecretRule = {
  starts: STARTS.split("|"),
  pattern: new RegExp(
    String.raw`(?<!:\d{12}:)((?:${STARTS})[\w-]{0,30})(${MARKS}${SIGN}${MARKS}[ \t]{0,20}${MARKS})(?:(${QUOTED})|${BARE_VALUE})`,
    "iy",
  ),
  hide(match) {
    const { 0: found, 1: nameEnd = "", 2: sign = "", 3: quoted, index, input } = match;
    const { name, given, value } = partsOf(match);
    const after = input.slice(index + found.length, index + found.length + 2);
    const isTag = sign.startsWith(">");
    if (isTag && after !== "</") return found;
    const endsLine = value === given && /^(?:[\r\n]|$)/.test(after);
    if (!isSecret({ name, sign, value, isQuoted: quoted !== undefined || isTag, endsLine })) return found;
    // JSON stays JSON when a number in it is hidden.
    const quote = (/^\d+$/.test(value) && /^(\\?"): *$/.exec(sign)?.[1]) || "";
    return nameEnd + sign + quote + HIDDEN + quote + given.slice(value.length);
  },
};

/** A name and its value with no sign between them, as two words or two arguments. The value must look like a secret. */
export const ADJACENT_SECRETS: SecretRule = {
  starts: NAMED_SECRETS.starts,
  pattern: new RegExp(
    String.raw`((?:${STARTS})[\w-]{0,30})(\\?["'],\s{0,20}\\?["']|${MARKS}[ \t]{1,40}${MARKS})(?=[^\s\d]{0,40}\d)(?:(${QUOTED})|${BARE_VALUE})`,
    "iy",
  ),
  hide(match) {
    const { name, given, value } = partsOf(match);
    return isAdjacentSecret(name, value) ? `${match[1]}${match[2]}${HIDDEN}${given.slice(value.length)}` : match[0];
  },
};

function partsOf({ 0: found, 1: nameEnd = "", 2: sign = "", 3: quoted, index, input }: RegExpExecArray): {
  name: string;
  given: string;
  value: string;
} {
  NAME_BEFORE.lastIndex = index;
  const name = (NAME_BEFORE.exec(input)?.[1] ?? "") + nameEnd;
  const given = found.slice(nameEnd.length + sign.length);
  return { name, given, value: quoted ?? given.replace(/[,.:)\]}*]{1,8}$/, "") };
}

function isAdjacentSecret(name: string, value: string): boolean {
  // Another setting, a list, a file, a time or a version.
  if (/[\s,:|]|=[^=]|\.[a-z]{1,4}$|\d\.\d/.test(value) || !/[a-z]/.test(value) || !looksRandom(value, 8)) return false;
  if (NO_VALUE.test(value) || CODE.test(value) || (value.length < 32 && value.includes("/"))) return false;
  const kind = kindOf(name);
  if (kind === undefined) return false;
  const isSetting = /_|[a-z][A-Z]|api-key/.test(name);
  if (kind === "doubtful") return (isSetting || /token$/i.test(name)) && isGenerated(value, 16);
  return isSetting ? !WORDS.test(value) || isGenerated(value, 16) : isGenerated(value, 8);
}

/** Stricter than `looksRandom`: a name such as "argon2id" or "s3Client" has one number, and a short hash no capitals. */
function isGenerated(value: string, shortest: number): boolean {
  if (value.length < shortest || !/\d[a-z]+\d/i.test(value)) return false;
  return /^[a-z\d]{16,}$/i.test(value) || (!WORDS.test(value) && (value.length >= 20 || /[A-Z]/.test(value)));
}

/** A placeholder closes its bracket, and a variable has a name. A generated password may start with any sign. */
function standsForValue(value: string, isQuoted: boolean): boolean {
  const rest = /^[$<{[(%*=]([^\s$<>{}[\]()%.]+)$/.exec(value)?.[1];
  if (rest === undefined || !/[a-z]/.test(rest)) return NO_VALUE.test(value);
  if (value.startsWith("$")) return !isQuoted || !isGenerated(rest, 7);
  return !(isQuoted ? looksRandom(rest, 7) : isGenerated(rest, 7));
}

interface Pair {
  name: string;
  sign: string;
  value: string;
  isQuoted: boolean;
  endsLine: boolean;
}

function isSecret({ name, sign, value, isQuoted, endsLine }: Pair): boolean {
  // Single quotes keep a "$" as it is.
  if (sign === "='" && /^\$[a-z]\w*\d/.test(value) && kindOf(name) === "password") return true;
  const kind = value.length < 4 || standsForValue(value, isQuoted) ? undefined : kindOf(name);
  if (kind === undefined || (VARIABLE_NAME.test(value) && !looksRandom(value, 16))) return false;
  if (value.endsWith(name) && (value === name || name.length > 12)) return false;
  const isSentence = /^\W* (?:is|was)/.test(sign) || !/[:：=>]/.test(sign);
  const isVariable = !isSentence && !/[a-z]/.test(name);
  const isShell = isVariable && /^=["']?$/.test(sign);
  if (!isQuoted && CODE.test(value) && !(isShell && !/[([]$|^[a-z_.]+[([]|env\./i.test(value))) return false;
  if (kind === "doubtful") return isKeyOrToken(name, value, isSentence, isVariable);
  if (value.includes(" "))
    return (
      kind === "password" && !isSentence && (isShell || !(sign.includes(" :") || /[Pp]ass|^[A-Z][a-z]* /.test(value)))
    );
  if (isSentence) return value.length >= 7 && isMixed(value);
  if (isMixed(value) || isShell) return kind === "password" || value.length >= 6;
  // "password=new_password" passes a variable on, and "password: 'Password'" is a label.
  if (/^(?:[a-z]+_|[a-z]+(?=[A-Z]))*(?:[Pp]ass(?:word|wd)?|[Ss]ecret|[Tt]oken|[Kk]ey)$/.test(value)) return false;
  if (kind === "credential")
    return (
      (isQuoted || isVariable || (sign === "=" && !/[_A-Z]/.test(value)) ? value.length >= 8 : value.length >= 24) &&
      !/^\d{1,9}$/.test(value)
    );
  if (isQuoted || sign === "=" || /^\d+$|\w[!@#$%^&]/.test(value)) return true;
  return sign.includes(":") && (isVariable || value.length > 13 || (endsLine && /^[a-z]{6,}$/.test(value)));
}

function isKeyOrToken(name: string, value: string, isSentence: boolean, isVariable: boolean): boolean {
  if (/[ ,]/.test(value)) return false;
  if (/token$/i.test(name) && /^[a-z]{24,}$/.test(value)) return true;
  if (/token$|^pwd$|^pass$/.test(name.toLowerCase()) && name !== "PASS")
    return value.length >= 8 && isMixed(value) && (value.length >= 20 || looksRandom(value, 8));
  if (isSentence && !name.startsWith("--")) return false;
  // A plain "key" often holds a hash or an id, which has no capitals beside its small letters.
  if (/^key$/i.test(name) && !isVariable) return /[A-Z]/.test(value) && /[a-z]/.test(value) && looksRandom(value, 20);
  return isVariable
    ? looksRandom(value, 8) || (/^[a-z]{20,}$/i.test(value) && !WORDS.test(value))
    : looksRandom(value, 16);
}
