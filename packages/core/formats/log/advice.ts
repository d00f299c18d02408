import { bare, isBlank, opening, whole, word } from "./phrases.js";

const VERB =
  opening(`add, allow, answer, apply, ask, assume, avoid, await, back up, batch, be, begin, break, build, bump, bypass, cache, call,
  cast, catch, change, check, choose, cite, clean, clear, close, combine, commit, compare, confirm, convert, copy, count, create,
  declare, define, delete, deploy, describe, disable, do, document, double check, drop, edit, email, enable, end, ensure, escape,
  exclude, explain, export, expose, fetch, filter, find, finish, fix, follow, force, forget, format, generate, get, give, go, guard,
  guess, handle, hard ?code, hide, ignore, import, include, indent, inspect, install, invent, keep, lead, leave, let, limit, link,
  lint, list, load, lock, log, look, make, mark, match, measure, mention, merge, mind, mix, mock, modify, move, mutate, name, note,
  omit, open, overwrite, parse, pass, paste, pick, pin, plan, prefer, prefix, print, promise, publish, pull, push, put, quote, raise,
  re ?run, read, rebase, rebuild, record, refactor, regenerate, reject, rely, remember, remove, rename, repeat, replace, reply, report,
  reproduce, require, reset, restart, retry, return, reuse, review, rewrite, round, run, sanitize, save, say, search, send, set,
  share, ship, show, sign, skip, sort, specify, split, squash, start, state, stay, stick, stop, store, strip, summari[sz]e, swallow,
  switch, take, tell, test, think, throw, time, touch, treat, trim, trust, try, turn, update, upgrade, use, validate, verify, wait,
  warm, warn, watch, wrap, write`);
// "Build failed" and "Cache is stale" open with a noun.
const AFTER_A_NOUN =
  /^\S+ (?:\S+ )?(?:is|are|was|were|has|had|did|didn['’]t|fails|broke|went|took|ran|timed out)\b|^\S+ (?:of\b|\S+ed(?:$| (?:on|in|at|with|to|after|because|again|when)\b))/i;
const COUNSEL =
  opening(`always, never(?! (?:\\p{L}+[^e]ed|ran|saw|told|wrote|got|made|sent)(?!\\p{L})), don['’]?t, do not, avoid, prefer, make sure,
  ensure, remember, be sure, beware, immer, nie, niemals, toujours, jamais, ne, siempre, nunca, sempre, não, всегда, никогда, не`);
const DUTY =
  word(`must, mustn['’]t, should, shouldn['’]t, needs? to, ha(?:ve|s) to, next time, from now on, going forward, muss, müssen, sollte,
  immer, niemals, doit, faut, toujours, debe, siempre, deve, sempre, нужно, надо, нельзя, всегда`);
const UNSPACED_DUTY =
  /必须|必須|不要|不能|务必|禁止|应该|應該|需要|避免|必ず|べき|こと。?$|ください|반드시|필수|금지|할 것/;
const CLAUSE_BREAK = /[.;:!,]\*{0,2}\s|\n| (?:[→—–]|--?>?|=>) /;
const JUDGED = 2000;

export function opensWithVerb(text: string): boolean {
  const words = bare(text);
  return VERB.test(words) && !AFTER_A_NOUN.test(words);
}

const clausesOf = (text: string): string[] => text.slice(0, JUDGED).split(CLAUSE_BREAK);

/** Advice that can't be taken for the name of a mistake, as "Skip the tests" can. */
export function isPlainAdvice(text: string): boolean {
  const clauses = clausesOf(text);
  return (
    clauses.some((clause) => COUNSEL.test(bare(clause).replace(/^(?:so|and|but|we|you|please) /i, ""))) ||
    clauses.slice(1).some((clause) => opensWithVerb(clause.replace(/^so /, ""))) ||
    DUTY.test(text.slice(0, JUDGED)) ||
    UNSPACED_DUTY.test(text.slice(0, JUDGED))
  );
}

/** Whether a text tells its reader what to do, as opposed to what is or what happened. */
export function isAdvice(text: string): boolean {
  const [first = ""] = clausesOf(text);
  return (
    opensWithVerb(first.replace(/^(?:only|first|just|please) /i, "")) ||
    /^no \w+ing\b/i.test(first) ||
    isPlainAdvice(text)
  );
}

const PLACEHOLDER =
  whole(`, tb[adc], to ?do, fixme, wip, x+, n ?a, nil, null, nothing, pending, open, unknown, unclear, unresolved, later, ditto, idem, same,
  (?:none|nothing|no (?:fix|rule|action|solution|idea))(?: (?:is )?(?:yet|so far|needed|required|found|known|available|for now|to do)){0,2},
  not (?:yet )?(?:applicable|known|sure|fixed|resolved|decided|needed|yet)(?: yet)?, (?:i )?don['’]?t know(?: yet)?,
  to be (?:determined|decided|defined|confirmed|done|added|written|investigated|filled in),
  (?:still |under |needs? )?investigat(?:ing|ion), in progress, fixed, done, resolved, won['’]?t ?fix,
  (?:(?:the )?same (?:\\p{L}+ )?as|see|as) (?:the )?(?:above|below|before|previous|last|earlier)(?: entry| one| time| rule| fix| error)?,
  (?:same as|see) (?:[A-Z]{3} |entry )?[\\d ]+, keine[rs]?, offen, unbekannt, siehe oben, wie oben, aucune?, à définir, voir ci dessus,
  ningun[oa], pendiente, nenhuma?, a definir, нет, см выше, 无, 無, 暂无, 暫無, 待定, 同上, なし, 未定, 없음, 미정, 상동`);
const PUT_OFF = /^[*_`[(]{0,3}(?:TB[DC]|TODO|FIXME|N\/A)[*_`\])]{0,3}(?:[:,.;]| [—–-])/i;

/** What people write where they have no fix to give. */
export function isPlaceholder(text: string): boolean {
  if (PUT_OFF.test(text)) return true;
  return text.length < 160 && (isBlank(text) || PLACEHOLDER.test(bare(text.replace(/^[(（]|[)）]\.?$/g, ""))));
}
