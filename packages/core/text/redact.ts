import { ADJACENT_SECRETS, isSecretVariable, NAMED_SECRETS } from "./named-secrets.js";
import { FORM_RULES, HIDDEN, type SecretRule } from "./secret-rules.js";

/** Longest first, since one may hold another. */
let ownSecrets: string[] = [];

/** From now on, `redact` also hides the values of the secret variables in `env`. Each entry point calls this once. */
export function hideSecretsOf(env: Readonly<Record<string, string | undefined>>): void {
  const found = Object.entries(env).flatMap(([name, value = ""]) =>
    // A value of several lines is a key file, which has its own rule.
    /[\r\n]/.test(value.trim()) || !isSecretVariable(name, value.trim()) ? [] : value.trim(),
  );
  ownSecrets = [...new Set([...ownSecrets, ...found])].sort((a, b) => b.length - a.length);
}

/**
 * Hides credentials. No line is added or removed, so a redacted file still lines up with the original,
 * and redacting twice changes nothing.
 */
export function redact(text: string): string {
  let result = text;
  for (const secret of ownSecrets) if (result.includes(secret)) result = result.replaceAll(secret, HIDDEN);
  // One command may be given several passwords, and a label that was joined to a key stands free once that has gone.
  for (let before = ""; before !== result; result = hideOnce(result)) before = result;
  return result;
}

/** Redacts each text in a JSON value. One that only its key shows to be secret, such as "password", is hidden whole. */
export function redactWithin<Json extends object>(value: Json): Json {
  return JSON.parse(JSON.stringify(value), (key, each: unknown) => {
    if (typeof each !== "string") return each;
    const text = redact(each);
    const label = `${JSON.stringify(key)}: "`;
    return text === each && redact(`${label}${each}"`).startsWith(label + HIDDEN) ? HIDDEN : text;
  });
}

/** Whether the texts differ only where one of them hides something, as when the rules have grown between them. */
export function differsBySecrets(a: string, b: string): boolean {
  return a === b || hides(a, b) || hides(b, a);
}

function hides(redacted: string, text: string): boolean {
  const [first = "", ...pieces] = redacted.split(HIDDEN);
  const last = pieces.pop();
  if (last === undefined || !text.startsWith(first) || !text.endsWith(last)) return false;
  let at = first.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, at + 1);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return at < text.length - last.length;
}

/** The last three characters as a number. Five bits of each are enough to tell letters apart, whatever their case. */
function withCharacter(three: number, code: number): number {
  return ((three << 5) | (code & 31)) & 0x7fff;
}

// Every text of every transcript comes through here. It is read once, and a pattern runs only where it may start.
const RULES_AT = new Map<number, SecretRule[]>();
const HAS_RULES = new Uint8Array(0x8000);
// Of the rules that start at one place, the first that hides something wins.
for (const rule of [...FORM_RULES, NAMED_SECRETS, ADJACENT_SECRETS]) {
  for (const start of rule.starts) {
    const three = [0, 1, 2].reduce((sum, index) => withCharacter(sum, start.charCodeAt(index)), 0);
    RULES_AT.set(three, [...new Set([...(RULES_AT.get(three) ?? []), rule])]);
    HAS_RULES[three] = 1;
  }
}

function hideOnce(text: string): string {
  let result = "";
  let copied = 0;
  let three = 0;
  for (let index = 0; index < text.length; index++) {
    three = withCharacter(three, text.charCodeAt(index));
    if (HAS_RULES[three] === 0 || index - 2 < copied) continue;
    for (const { pattern, hide } of RULES_AT.get(three) ?? []) {
      pattern.lastIndex = index - 2;
      const match = pattern.exec(text);
      if (match === null) continue;
      const hidden = hide ? hide(match) : match[1] + HIDDEN;
      if (hidden === match[0]) continue;
      result += text.slice(copied, match.index) + hidden;
      copied = match.index + match[0].length;
      break;
    }
  }
  return copied === 0 ? text : result + text.slice(copied);
}
