import { withoutPrivate } from "./private.js";
import { redact } from "./redact.js";

/** What stands in for a detail. `value` is the same however the detail is written. */
type Mask = (kind: "EMAIL" | "PHONE" | "CARD" | "IBAN", value: string, found: string) => string;

const byKind: Mask = (kind) => `[${kind}]`;

/** Finds a mask in a text. */
export const MASK = /\[(?:EMAIL|PHONE|CARD|IBAN)(?: \d+)?\]/;

/** The one call for chat text and requests: without private text, secrets or personal data. It may remove lines. */
export function scrub(text: string): string {
  // Secrets go before personal data, or the password in a URL would be taken for an email address.
  return maskDetails(redact(withoutPrivate(text)), byKind);
}

/** Leaves out private text, and masks email addresses, phone numbers, card numbers and IBANs. */
export function maskPersonal(text: string): string {
  return maskDetails(withoutPrivate(text), byKind);
}

/** The personal details in a text, as they are written. */
export function detailsIn(text: string): string[] {
  const details: string[] = [];
  maskDetails(text, (_kind, _value, found) => {
    details.push(found);
    return found;
  });
  return details;
}

/**
 * `scrub` for texts that a model reads beside a rule, a check or a skill. What `deliberate` names is not masked,
 * nor is an address at an "@domain" that it names. Other details are numbered, so that the model can still tell whether two of them are the same.
 */
export function scrubberFor(deliberate: string): (text: string) => string {
  const named = new Set<string>();
  maskDetails(deliberate, (_, value, found) => {
    named.add(value);
    return found;
  });
  const domains: string[] = deliberate.toLowerCase().match(/@(?<![\w.]@)[\w.-]*\w/g) ?? [];
  const numbers = new Map<string, number>();
  return (text) =>
    maskDetails(redact(withoutPrivate(text)), (kind, value, found) => {
      if (named.has(value) || (kind === "EMAIL" && domains.includes(value.replace(/.*@/, "@")))) return found;
      if (!numbers.has(value)) numbers.set(value, numbers.size + 1);
      return `[${kind} ${numbers.get(value)}]`;
    });
}

const LETTER = "a-zA-ZÀ-ÖØ-öø-ɏ";
// In text that is quoted as JSON, the "n" of "\n" is no part of an address.
const USER = String.raw`(?:(?!(?<=\\)[nrt])[\w${LETTER}.%+-]|(?<=\w)'(?=\w)){1,64}`;
const DOMAIN = String.raw`(?:[\d${LETTER}-]{1,63}\.){1,8}[a-zA-Z]{2,24}(?!\w|\.\w)`;
// It starts at the "@" and looks back, which is many times faster than trying every word.
const EMAIL = new RegExp(`(?:@|%40)(?<=(${USER})(?:@|%40))${DOMAIN}`, "g");
// Nobody's address, a package's version, or a file such as icon@2x.png.
const NOT_AN_ADDRESS =
  /^(?:git|no-?reply)@|@v?\d+\.(?:\d|x\b)|\.(?:png|jpe?g|gif|svg|webp|[cm]?[jt]sx?|json|rb|service|patch)$/i;
const BEFORE_HOST =
  /(?::\/\/[^\s/,"']*|\b(?:ssh|scp|sftp|rsync|mosh|ssh-copy-id)(?: +(?:-(?!C )\S+(?: \w+)?|(?!-)[^\s./]*[./]\S*))* +["']?)$/;
const AFTER_HOST = /^:[\w.~-]*\//;

const IBAN = /[A-Z]{2}\d\d(?<=(?:^|\W|\\[nrt]).{4})(?:[A-Z\d]{11,30}|(?: [A-Z\d]{4}){2,7}(?: \d[A-Z\d]{0,2})?)\b/g;
// No issuer's numbers start as a date or a Unix time does. Longer unbroken numbers are ids.
const CARD = String.raw`(?=2[2-7]|[3-6])(?:\d{14,16}|\d{4}[ .-](?:\d{6}[ .-]\d{4,5}|\d{4}[ .-]\d{4}[ .-]\d{4}(?:[ .-]\d{3}(?!\d))?))`;
const PHONE_LABEL = String.raw`(?:phone|\btel|\bmobile|\bcell|\bfax|whatsapp|(?:call|text|reach) (?:me|her|him|them)|my number)(?:[ _]?(?:number|no))?(?: is| at| on)?[\s"'\\:=.*]{1,6}`;
const PHONES = [
  String.raw`\+(?!\d+\.\d+(?!\d|\.\d))[1-9](?:[ .-]?\d| ?\(\d{1,4}\)){6,14}(?<=(?:\d[ ().-]{0,2}){9})`,
  String.raw`(?:1[ .-]?)?\(\d{2,5}\) ?\d{3,5}[ .-]?\d{4}`,
  String.raw`(?:1[.-])?[1-9]\d\d[.-]\d{3}[.-]\d{4}`,
  // With only spaces between its parts, it must not be part of a row of numbers.
  String.raw`(?<!\d )[2-9]\d\d \d{3}[ -]\d{4}(?! \d)`,
  String.raw`(?<!\d[ :])0[1-9](?:\d{0,3}[ -]\d{3,4}[ -]?\d{3,4}(?<=(?:\d[ -]?){10})|(?:[ .]\d\d){4}(?! \d))`,
  // Other numbers are known only by the word before them.
  String.raw`(?<=${PHONE_LABEL})(?!\d+\.\d+\.)\d(?:[ .-]?\d){6,14}`,
];
const NUMBER = new RegExp(
  String.raw`(?:(?<=\\[nrt])|(?<![\w+#$]|\w[./-]))(?!\+?\d{4}-\d\d-\d\d)(?:(${CARD})|${PHONES.join("|")})(?!\w|[.:-]\d|-\w{4}-)`,
  "iy",
);
/** Where `NUMBER` is worth trying. */
const DIGITS = /[+(\d][\d ().-]{6}/g;

function maskDetails(text: string, mask: Mask): string {
  const masked = maskEmails(text, mask).replace(IBAN, (found) =>
    isIban(found) ? mask("IBAN", found.replaceAll(" ", ""), found) : found,
  );
  return maskNumbers(masked, mask);
}

function maskEmails(text: string, mask: Mask): string {
  if (!text.includes("@") && !text.includes("%40")) return text;
  let [result, copied] = ["", 0];
  for (const { 0: domain, 1: user = "", index } of text.matchAll(EMAIL)) {
    const [start, end] = [Math.max(copied, index - user.length), index + domain.length];
    const found = text.slice(start, end);
    const isHost =
      BEFORE_HOST.test(text.slice(Math.max(0, start - 120), start)) || AFTER_HOST.test(text.slice(end, end + 60));
    if (isHost || NOT_AN_ADDRESS.test(found)) continue;
    result += text.slice(copied, start) + mask("EMAIL", found.toLowerCase(), found);
    copied = end;
  }
  return result + text.slice(copied);
}

function maskNumbers(text: string, mask: Mask): string {
  let [result, copied] = ["", 0];
  DIGITS.lastIndex = 0;
  while (DIGITS.test(text)) {
    const start = DIGITS.lastIndex - 7;
    NUMBER.lastIndex = start;
    const [found = "", card] = NUMBER.exec(text) ?? [];
    DIGITS.lastIndex = start + Math.max(1, found.length);
    const digits = found.replace(/\D/g, "");
    // The last three of nineteen digits may be the security code.
    if (found === "" || (card && !passesLuhn(digits) && !passesLuhn(digits.slice(0, 16)))) continue;
    // A phone number is the same with or without its country's code.
    result += text.slice(copied, start) + (card ? mask("CARD", digits, found) : mask("PHONE", digits.slice(-9), found));
    copied = start + found.length;
  }
  return result + text.slice(copied);
}

function passesLuhn(digits: string): boolean {
  const weighed = Array.from(digits, Number)
    .reverse()
    .map((digit, place) => (place % 2 ? 2 * digit - (digit > 4 ? 9 : 0) : digit));
  return weighed.reduce((sum, each) => sum + each) % 10 === 0;
}

function isIban(found: string): boolean {
  const plain = found.replaceAll(" ", "");
  const digits = (plain.slice(4) + plain.slice(0, 4)).replace(/[A-Z]/g, (letter) => `${Number.parseInt(letter, 36)}`);
  return plain.length >= 15 && BigInt(digits) % 97n === 1n;
}
