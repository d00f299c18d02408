import { withoutPrivate } from "./private.js";
import { redact } from "./redact.js";

/** One piece of personal data in a text. */
interface Detail {
  kind: "EMAIL" | "PHONE" | "CARD" | "IBAN";
  /** The same however the detail is written. */
  value: string;
  start: number;
  end: number;
}

/** Gives what replaces a detail, which was written as `found`. */
type Mask = (detail: Detail, found: string) => string;

const byKind: Mask = ({ kind }) => `[${kind}]`;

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
  return findDetails(text).map(({ found }) => found);
}

function findDetails(text: string): { value: string; found: string }[] {
  const details: ReturnType<typeof findDetails> = [];
  maskDetails(text, ({ value }, found) => {
    details.push({ value, found });
    return found;
  });
  return details;
}

/**
 * `scrub` for texts that a model reads beside a rule, a check or a skill. Details that `deliberate` names are not
 * masked, nor is an address at an "@domain" that it names. The others are numbered, so that the model can tell them apart.
 */
export function scrubberFor(deliberate: string): (text: string) => string {
  const named = new Set(findDetails(deliberate).map(({ value }) => value));
  const domains: string[] = deliberate.toLowerCase().match(domainAlone()) ?? [];
  const numbers = new Map<string, number>();
  return (text) =>
    maskDetails(redact(withoutPrivate(text)), ({ kind, value }, found) => {
      if (named.has(value) || (kind === "EMAIL" && domains.includes(value.replace(/.*@/, "@")))) return found;
      if (!numbers.has(value)) numbers.set(value, numbers.size + 1);
      return `[${kind} ${numbers.get(value)}]`;
    });
}

// In these scripts, no space separates an address from the words around it.
const UNSPACED = String.raw`[\p{sc=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}]`;
const LETTER = String.raw`\p{L}\p{M}`;
// In text that is quoted as JSON, the "n" of "\n" is no part of an address.
const USER = String.raw`(?:(?!(?<=\\)[nrt]|${UNSPACED})[\w${LETTER}.%+-]|(?<=\w)'(?=\w)){1,64}`;
const LABELS = String.raw`(?:[\d${LETTER}-]{1,63}\.){1,8}`;
const OTHER_DOMAIN = String.raw`${LABELS}(?:${UNSPACED}{2,3}|(?:(?!\p{sc=Latin}|${UNSPACED})[${LETTER}]){2,24})`;
const DOMAIN = String.raw`(?:${LABELS}(?:xn--[a-z\d-]{2,40}|[a-zA-Z]{2,24})(?!\w|\.\w)|${OTHER_DOMAIN}(?!\.\w))`;
const domainAlone = builtOnUse(String.raw`@(?<![\w.]@)(?:${DOMAIN}|[\w.-]*\w)`);
// It starts at the "@" and looks back, which is many times faster than trying every word.
const email = builtOnUse(`(?:@|%40)(?<=(${USER}|${UNSPACED}{1,8}(?=@${OTHER_DOMAIN}))(?:@|%40))${DOMAIN}`);
// Nobody's address, a package's version, or a file such as icon@2x.png.
const NOT_AN_ADDRESS =
  /^(?:git|no-?reply)@|@v?\d+\.(?:\d|x\b)|\.(?:png|jpe?g|gif|svg|webp|[cm]?[jt]sx?|json|rb|service|patch)$/i;
const BEFORE_HOST =
  /(?::\/\/[^\s/,"']*|\b(?:ssh|scp|sftp|rsync|mosh|ssh-copy-id)(?: +(?:-(?!C )\S+(?: \w+)?|(?!-)[^\s./]*[./]\S*))* +["']?)$/;
const AFTER_HOST = /^:[\w.~-]*\//;

// It starts at the check digits, since letters are everywhere.
const IBAN =
  /\d\d(?<=[A-Z]{2}..)(?<=(?:^|\W|\\[nrt]).{4})(?:[A-Z\d]{11,30}|(?: [A-Z\d]{4}){2,7}(?: \d[A-Z\d]{0,2})?)\b/gi;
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
  String.raw`(?:(?<=\\[nrt])|(?<![\w+$]|\w[./-]))(?!\+?\d{4}-\d\d-\d\d)(?:(${CARD})|(?<!#)(?:${PHONES.join("|")})(?:x\d{1,5})?)(?!\w|[.:-]\d|-\w{4}-)`,
  "iy",
);
const TYPESET = /[\u00a0\u2007\u2009\u202f\u2010-\u2013\u2212](?<=\s|[\d)].(?=[\d(]))/g;
/** Where `NUMBER` is worth trying. */
const DIGITS = /[+(\d][\d ().-]{6}/g;

/** Unicode's classes take milliseconds to build, which every hook and command would pay. */
function builtOnUse(source: string): () => RegExp {
  let pattern: RegExp | undefined;
  return () => {
    pattern ??= new RegExp(source, "gu");
    return pattern;
  };
}

function maskDetails(text: string, mask: Mask): string {
  return [emailsIn, ibansIn, numbersIn].reduce((before, find) => {
    let [result, copied] = ["", 0];
    for (const detail of find(before)) {
      result += before.slice(copied, detail.start) + mask(detail, before.slice(detail.start, detail.end));
      copied = detail.end;
    }
    return result + before.slice(copied);
  }, text);
}

/** With plain spaces and hyphens for those that word processors and web pages put in numbers. Its length is the same. */
function withPlainSeparators(text: string): string {
  return text.search(TYPESET) < 0 ? text : text.replace(TYPESET, (sign) => (sign.trim() ? "-" : " "));
}

function* ibansIn(text: string): Generator<Detail> {
  if (!/\d/.test(text)) return;
  const plain = withPlainSeparators(text);
  IBAN.lastIndex = 0;
  for (let match = IBAN.exec(plain); match; match = IBAN.exec(plain)) {
    const start = match.index - 2;
    const longest = plain.slice(start, IBAN.lastIndex);
    // Words of four letters may follow it, and look like more of its groups.
    const ends = [...longest.matchAll(/ [a-z]|$/gi)].map(({ index }) => index);
    const length = ends.findLast((end) => isIban(longest.slice(0, end)));
    IBAN.lastIndex = start + (length ?? 4);
    if (length === undefined) continue;
    const end = start + length;
    yield { kind: "IBAN", value: text.slice(start, end).replace(/\s/g, "").toUpperCase(), start, end };
  }
}

function* emailsIn(text: string): Generator<Detail> {
  if (!text.includes("@") && !text.includes("%40")) return;
  let lastEnd = 0;
  for (const { 0: domain, 1: user = "", index } of text.matchAll(email())) {
    const [start, end] = [Math.max(lastEnd, index - user.length), index + domain.length];
    const found = text.slice(start, end);
    const isHost =
      BEFORE_HOST.test(text.slice(Math.max(0, start - 120), start)) || AFTER_HOST.test(text.slice(end, end + 60));
    if (isHost || NOT_AN_ADDRESS.test(found)) continue;
    yield { kind: "EMAIL", value: found.toLowerCase(), start, end };
    lastEnd = end;
  }
}

function* numbersIn(text: string): Generator<Detail> {
  if (!/\d/.test(text)) return;
  const plain = withPlainSeparators(text);
  DIGITS.lastIndex = 0;
  while (DIGITS.test(plain)) {
    const start = DIGITS.lastIndex - 7;
    NUMBER.lastIndex = start;
    const [number = "", card] = NUMBER.exec(plain) ?? [];
    const found = text.slice(start, start + number.length);
    DIGITS.lastIndex = start + Math.max(1, found.length);
    const digits = found.replace(/\D/g, "");
    // The last three of nineteen digits may be the security code.
    if (found === "" || (card && !passesLuhn(digits) && !passesLuhn(digits.slice(0, 16)))) continue;
    // A phone number is the same with or without its country's code.
    yield { kind: card ? "CARD" : "PHONE", value: card ? digits : digits.slice(-9), start, end: start + found.length };
  }
}

function passesLuhn(digits: string): boolean {
  const weighed = Array.from(digits, Number)
    .reverse()
    .map((digit, place) => (place % 2 ? 2 * digit - (digit > 4 ? 9 : 0) : digit));
  return weighed.reduce((sum, each) => sum + each) % 10 === 0;
}

function isIban(found: string): boolean {
  const plain = found.replaceAll(" ", "");
  // One in 97 hashes and ids has the right check digits.
  if (/[a-z]/.test(plain) && (!/\d{8}/.test(plain) || /^(?!..\d+$)[\da-f]+$/.test(plain))) return false;
  const digits = (plain.slice(4) + plain.slice(0, 4)).replace(/[A-Z]/gi, (letter) => `${Number.parseInt(letter, 36)}`);
  return plain.length >= 15 && BigInt(digits) % 97n === 1n;
}
