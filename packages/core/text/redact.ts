import { COMMAND_PASSWORDS } from "./command-passwords.js";

export const HIDDEN = "[REDACTED]";

const TOKENS = [
  /\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b/g,
  /\b(?:gh[pousr]_|github_pat_|glpat-|npm_(?!config|package)|hf_|whsec_|xox[abeprs]-|xapp-|pypi-|ya29\.)(?=[\w+/-]*[\dA-Z])[\w+/=-]{20,}/g,
  /(?<![\w-])(?:sk-|[sr]k_(?:live|test)_)(?=[\w-]*[\dA-Z])[\w-]{16,}/g,
  /dwn_[a-z\d-]{1,40}_[\da-f]{64}/g,
  /\bAIza[\w-]{30,}/g,
  /\bSG\.[\w-]{16,}\.[\w-]{16,}/g,
  /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}/g,
];

// Quotes, emphasis and code marks, which people put around a label and its value.
const MARKS = String.raw`["'*_\x60]{0,3}`;
const IS = String.raw`${MARKS}(?:[ \t]{0,4}[:=]| is| was)${MARKS}[ \t]{0,4}${MARKS}`;
const REST = String.raw`[^\s"'\x60;&]`;
// Not a variable, a placeholder or a path.
const VALUE = `(?![$<{[%*/~])${REST}`;
const HAS_DIGIT_AND_LETTER = String.raw`(?=${REST}{0,200}\d)(?=${REST}{0,200}[a-z])`;

// The first group is the lead-in, which stays so that a reader can tell what was there.
const LABELLED = [
  ...COMMAND_PASSWORDS,
  /(\b(?:AKIA|ASIA)[A-Z0-9]{16}\b[\s\S]{0,80}?)(?<![\w+/])[A-Za-z0-9+/]{40}(?![\w+/])/g,
  /(\bBearer[ \t]+(?:token[: \t]+)?["'*`]{0,3})(?=[\w.~+/-]*\d|[\w.~+/-]{24})[\w.~+/-]{8,}=*/gi,
  /(\bAuthorization["']?[ \t]*[:=][ \t]*["']?(?:Basic|Token|Bearer)[ \t]+)(?!tokens?\b)[\w.~+/-]{8,}=*/gi,
  /(:\/\/[^\s:/@]{0,200}:)(?!(?<=https?:\/\/[^\s:/@]{0,200}:)\d+[/?#])\S{1,200}(?<!\[REDACTED\])(?=@[\w[])/g,
  /((?<!\S)(?:-u|--user)[ =]["']?[\w.@-]{1,100}:)(?![$<{[]|\d+\b)[^\s"'`]{3,}/g,
  /(\b(?:AccountKey|SharedAccessKey)=|[?&](?:sig|X-Amz-Signature)=)[\w+/=%-]{8,}/gi,
  /(hooks\.slack\.com\/services\/)[\w/]{16,}/g,
  /(secret[ _]access[ _]key\W{1,6}(?:is |was )?)[A-Za-z0-9+/]{40}/gi,
  new RegExp(`((?:password|passwd)=${MARKS}|_password${IS})${VALUE}${REST}{3,}`, "gi"),
  new RegExp(String.raw`(password${MARKS}:${MARKS}[ \t]{0,4}${MARKS})${VALUE}${REST}{13,}`, "gi"),
  new RegExp(
    `((?:password|passwd|pwd|secret|token|(?:api|access|secret|private)[ _-]?key)${IS})${HAS_DIGIT_AND_LETTER}${VALUE}${REST}{7,}`,
    "gi",
  ),
];

// A key whose end marker is missing is hidden for as long as its lines look like a key's.
const PRIVATE_KEY =
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----)((?:(?!-----|\n#)[\s\S]){0,16000}(?=-----END)|(?:(?:\s|\\n)+[A-Za-z0-9+/=]{20,})+)/g;

const SECRET_NAME = /(?:^|_)(?:KEY|SECRET|TOKEN|PASS|PASSWORD)(?:_|$)/;
const ownSecrets = new Set<string>();

/** From now on, `redact` also hides the values of the secret variables in `env`. Each entry point calls this once. */
export function hideSecretsOf(env: Readonly<Record<string, string | undefined>>): void {
  for (const [name, value = ""] of Object.entries(env)) {
    if (SECRET_NAME.test(name) && /^(?=.*\d)(?=.*[a-z])\w{12,}$/i.test(value)) ownSecrets.add(value);
  }
}

/**
 * Hides credentials. No line is added or removed, so a redacted file still lines up with the original,
 * and redacting twice changes nothing.
 */
export function redact(text: string): string {
  const withoutOwn = [...ownSecrets].reduce((result, value) => result.replaceAll(value, HIDDEN), text);
  const withoutKeys = withoutOwn.replace(
    PRIVATE_KEY,
    (_, begin: string, body: string) => begin + body.replace(/\S[^\r\n]*/g, HIDDEN),
  );
  const withoutLabelled = hideLabelled(withoutKeys);
  const withoutTokens = TOKENS.reduce((result, pattern) => result.replace(pattern, HIDDEN), withoutLabelled);
  // A label that was joined to a token stands free once the token has gone.
  return withoutTokens === withoutLabelled ? withoutTokens : hideLabelled(withoutTokens);
}

function hideLabelled(text: string): string {
  let result = text;
  for (const pattern of LABELLED) {
    // One command may be given several passwords, and a match ends at the first.
    for (let before = ""; before !== result; result = result.replace(pattern, `$1${HIDDEN}`)) before = result;
  }
  return result;
}
