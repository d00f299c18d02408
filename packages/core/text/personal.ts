import { redact } from "./redact.js";

/** The one call for chat text and requests: without private text, secrets or personal data. It may remove lines. */
export function scrub(text: string): string {
  // Secrets go before personal data, or the password in a URL would be taken for an email address.
  return maskDetails(redact(withoutPrivate(text)));
}

/** Leaves out private text, and masks email addresses, phone numbers, card numbers and IBANs. */
export function maskPersonal(text: string): string {
  return maskDetails(withoutPrivate(text));
}

// A tag that stands alone in code marks is being spoken of. "<private key>" is a placeholder.
const PRIVATE_TAG = /<(?!(?<=`<)\/?private>`)(\/?)private(?:\s{1,8}[\w-]{1,40}=[^<>]{0,200})?\s{0,8}>/gi;

/** Leaves out what stands in `<private>` tags. A tag that is never closed takes the rest of the text. */
export function withoutPrivate(text: string): string {
  if (!/<private/i.test(text)) return text;
  const hasClosingTag = /<\/private/i.test(text);
  let [kept, from, depth] = ["", 0, 0];
  for (const { 0: tag, 1: closes, index } of text.matchAll(PRIVATE_TAG)) {
    const isTypeArgument = tag === "<Private>" && !hasClosingTag && /\w/.test(text.charAt(index - 1));
    if (isTypeArgument || (closes && depth === 0)) continue;
    if (depth === 0) kept += text.slice(from, index);
    depth += closes ? -1 : 1;
    from = index + tag.length;
  }
  return depth > 0 ? kept : kept + text.slice(from);
}

const LETTER = "a-zA-ZÀ-ÖØ-öø-ɏ";
// In text that is quoted as JSON, "\n" ends a word too.
const START = String.raw`(?:(?<=\\[nrt])|(?<![\w${LETTER}.%+-])(?!(?<=\\)[nrt]))`;
const DOMAIN = String.raw`(?:[\d${LETTER}-]{1,63}\.){1,8}[a-zA-Z]{2,24}(?!\w|\.\w)`;
const EMAIL = new RegExp(String.raw`${START}(?:[\w${LETTER}.%+-]|(?<=\w)'(?=\w)){1,64}(?:@|%40)${DOMAIN}`, "g");
const MAY_HAVE_EMAIL = new RegExp(`(?:@|%40)${DOMAIN}`);
// Nobody's address, a package's version, or a file such as icon@2x.png.
const NOT_AN_ADDRESS =
  /^(?:git|no-?reply)@|@v?\d+\.(?:\d|x\b)|\.(?:png|jpe?g|gif|svg|webp|[cm]?[jt]sx?|json|service|patch)$/i;
const BEFORE_HOST =
  /(?::\/\/[^\s/,"']*|\b(?:ssh|scp|sftp|rsync|mosh|ssh-copy-id)(?: +(?:-(?!C )\S+(?: [^\s-]\S*)?|\S*[./]\S*))* +["']?)$/;
const AFTER_HOST = /^:[\w.~-]*\//;

const NUMBER_START = String.raw`(?:(?<=\\[nrt])|(?<![\w+#$]|\w[./-]))`;
const NUMBER_END = String.raw`(?!\w|[.:-]\d|-[a-zA-Z\d]{4}-)`;
const number = (pattern: string): RegExp => new RegExp(`${NUMBER_START}(?:${pattern})${NUMBER_END}`, "g");

const MAY_HAVE_NUMBER = /\d[\d ().-]{5}\d|\d[ ().-]{0,2}\d{3}|[A-Z]{2}\d\d ?[A-Z]{4}/;
const IBAN = /\b[A-Z]{2}\d\d(?:[A-Z\d]{11,30}|(?: [A-Z\d]{4}){2,7}(?: \d[A-Z\d]{0,2})?)\b/g;
// No issuer's numbers start as a date or a Unix time does. Longer unbroken numbers are ids.
const CARD = number(
  String.raw`(?=2[2-7]|[3-6])(?:\d{14,16}|\d{4}([ .-])(?:\d{6}\1\d{4,5}|\d{4}\1\d{4}\1\d{4}(?:\1\d{3}(?!\d))?))`,
);
const PHONE = number(
  [
    String.raw`\+(?!\d{4}-\d\d-\d\d|\d+\.\d+(?![\d.]))[1-9](?:[ .-]?\d| ?\(\d{1,4}\)){6,14}`,
    String.raw`(?:1[ .-]?)?\(\d{2,5}\) ?\d{3,5}[ .-]?\d{4}`,
    String.raw`(?:1[.-])?[2-9]\d\d[.-]\d{3}[.-]\d{4}`,
    // With only spaces between its parts, it must not be part of a row of numbers.
    String.raw`(?<!\d )[2-9]\d\d \d{3}[ -]\d{4}(?! \d)`,
    String.raw`(?<!\d[ :])0[1-9](?:\d{0,3}[ -]\d{3,4}[ -]?\d{3,4}|(?:[ .]\d\d){4}(?! \d))`,
  ].join("|"),
);
const LABELLED_PHONE =
  /(\b(?:(?:tele)?phone|tel|mobile|cell|fax|whatsapp|(?:call|text|reach) me|my number)(?:[ _]?(?:number|no))?(?: is| at| on)?[\s"'\\:=.#*]{1,6})(?!\d{4}-\d\d-\d\d|\d+\.\d+\.)\d(?:[ .-]?\d){6,14}(?!\w)/gi;

function maskDetails(text: string): string {
  const masked = MAY_HAVE_EMAIL.test(text) ? text.replace(EMAIL, maskEmail) : text;
  if (!MAY_HAVE_NUMBER.test(masked)) return masked;
  return masked
    .replace(IBAN, (found) => (isIban(found) ? "[IBAN]" : found))
    .replace(CARD, maskCard)
    .replace(PHONE, (found) => (digitsOf(found).length >= 9 ? "[PHONE]" : found))
    .replace(LABELLED_PHONE, "$1[PHONE]");
}

function maskEmail(found: string, at: number, text: string): string {
  const end = at + found.length;
  const isHost = BEFORE_HOST.test(text.slice(Math.max(0, at - 120), at)) || AFTER_HOST.test(text.slice(end, end + 60));
  return isHost || NOT_AN_ADDRESS.test(found) ? found : "[EMAIL]";
}

function maskCard(found: string): string {
  const digits = digitsOf(found);
  if (passesLuhn(digits)) return "[CARD]";
  // The last three digits may be the security code.
  return digits.length === 19 && passesLuhn(digits.slice(0, 16)) ? "[CARD]" : found;
}

function digitsOf(text: string): number[] {
  return Array.from(text.replace(/\D/g, ""), Number);
}

function passesLuhn(digits: readonly number[]): boolean {
  const weighed = digits.toReversed().map((digit, place) => (place % 2 ? 2 * digit - (digit > 4 ? 9 : 0) : digit));
  return weighed.reduce((sum, each) => sum + each) % 10 === 0;
}

function isIban(found: string): boolean {
  const plain = found.replaceAll(" ", "");
  const digits = (plain.slice(4) + plain.slice(0, 4)).replace(/[A-Z]/g, (letter) => `${Number.parseInt(letter, 36)}`);
  return plain.length >= 15 && BigInt(digits) % 97n === 1n;
}
