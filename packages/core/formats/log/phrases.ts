// Recognises kinds of wording by word lists: titles, instructions, advice, template slots and placeholders.

/** A pattern for any of some comma-separated alternatives. */
function anyOf(list: string): string {
  return `(?:${list.trim().split(/,\s+/).join("|")})`;
}

export const exactly = (list: string): RegExp => new RegExp(`^${anyOf(list)}$`, "iu");
export const startingWith = (list: string): RegExp => new RegExp(String.raw`^${anyOf(list)}(?![\p{L}\d-])`, "iu");
export const containing = (list: string): RegExp => new RegExp(String.raw`(?<!\p{L})${anyOf(list)}(?!\p{L})`, "iu");

/** A title without emoji, punctuation or a remark in brackets. */
export function wordsOnly(title: string): string {
  return title
    .slice(0, 200)
    .replace(/[(（][^()（）]*[)）]/g, " ")
    .replace(/[^\p{L}\d'’]+/gu, " ")
    .trim();
}

const GUIDE =
  exactly(`(?:(?:entry|log|lesson|error|file|learning|record|new entry) )?(?:format|template|schema)s?(?: entry| (?:for|of) .*(?:entr|lesson|error|learning).*| guide| reference)?,
  (?:sample|blank) entry,
  how to (?:use|add|log|write|read|update|record|maintain)(?: (?:this|an?|the|new) (?:new )?(?:file|log|doc|document|entry|lesson|error|learning)| entries| lessons| errors)?,
  how (?:this|it)(?: file| log)? works, when to (?:log|add|update|record|write).*, usage, instructions, purpose, overview, introduction,
  about(?: this.*)?, (?:table of )?contents, toc, (?:error |lesson |quick )?index, legend, categories, summary, statistics, stats,
  status(?:es| values| key)?, (?:status|priority|severity|category|area) (?:definitions|levels|legend|guidelines|tags),
  (?:skill extraction|entry|metadata) fields, (?:resolving|promoting|adding) (?:entries|learnings|lessons|errors|an? (?:entry|lesson)), examples?(?: entry| entries)?,
  vorlage, anleitung, inhalt, inhaltsverzeichnis, beispiel(?: eintrag)?, modèle, sommaire, mode d['’]emploi, formato(?: de .*)?,
  plantilla, índice, modelo, c[oó]mo usar.*, формат(?: запис.*)?, шаблон, содержание, (?:条目|记录|記錄|记入|記入)?(?:格式|模板|範本)(?:说明|說明)?,
  使用(?:指南|说明|說明|方法|方式), 说明, 目录, 目錄, 目次, .{0,2}索引, (?:状态|优先级|分类|类别)(?:说明|定义)?, 解决条目, 示例, .{0,4}(?:フォーマット|テンプレート), 使い方, 書き方,
  (?:.{1,3} )?(?:형식|템플릿|양식), 목차, 사용법`);

/** A heading over text about the log itself. */
export const isGuideTitle = (title: string): boolean => GUIDE.test(wordsOnly(title));

const COLLECTION =
  containing(`lessons, learnings, errors, mistakes, corrections, entries, log, journal, rules, patterns, gotchas, pitfalls,
  decisions, notes, issues, tips, practices, conventions, preferences, insights, takeaways, regeln, lektionen, erkenntnisse,
  leçons, erreurs, règles, lecciones, errores, reglas, lições, erros, regras, уроки, ошибки, правила`);
const UNSPACED_COLLECTION = /(?:记录|記錄|記録|日志|日誌|教训|教訓|规则|規則|まとめ|一覧|기록|교훈|목록)$/;
const SESSION =
  /^(?:session|sitzung|sesión|sessão|сессия|sprint|week|day)(?: \d.*| date| of| notes)?$|\bsession(?: \d+)?$/i;

export const isSessionTitle = (title: string): boolean =>
  SESSION.test(wordsOnly(title)) || /^session ?[:—–-]/i.test(title);

/** A heading that names a set of entries, such as "Active rules". */
export function isCollectionTitle(title: string): boolean {
  const words = wordsOnly(title);
  if (isInstruction(title)) return false;
  const list = words.split(" ");
  const edges = `${list[0]} ${list.at(-1)}`;
  return (
    isSessionTitle(title) ||
    (list.length <= 5 && COLLECTION.test(edges)) ||
    (words.length <= 12 && UNSPACED_COLLECTION.test(words))
  );
}

const COMMAND =
  startingWith(`always, never, don['’]?t, do not, avoid, prefer, use, verify, check, ensure, make sure, keep, ask, confirm, treat,
  stop, remember, immer, nie, niemals, toujours, jamais, ne, siempre, nunca, sempre, não, всегда, никогда, не`);
const OBLIGATION = containing(
  "must, should, always, never, don['’]t, do not, muss, müssen, immer, niemals, doit, toujours, debe, deve, нужно, нельзя",
);
const UNSPACED_OBLIGATION = /必须|必須|不要|不能|务必|禁止|应该|必ず|べき|こと$|する$|반드시|필수|금지|할 것/;

export const startsWithCommand = (text: string): boolean => COMMAND.test(wordsOnly(text));

/** Whether a title tells its reader what to do, as opposed to naming a topic or a fault. */
export function isInstruction(title: string): boolean {
  const words = wordsOnly(title);
  const clauses = title.slice(0, 200).split(/[:;] | [—–-] /);
  return (
    (wordCount(words) >= 3 && (clauses.some(startsWithCommand) || OBLIGATION.test(words))) ||
    (words.length >= 6 && UNSPACED_OBLIGATION.test(words))
  );
}

/** Chinese and Japanese have no spaces, and about two characters to a word. */
export function wordCount(text: string): number {
  return (
    text
      .slice(0, 200)
      .match(
        /[\p{sc=Han}\p{sc=Hiragana}]{1,2}|\p{sc=Katakana}[\p{sc=Katakana}ー]*|[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Hangul}\d][\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Hangul}\d'’_.-]*/gu,
      )?.length ?? 0
  );
}

const ABOUT_THE_LOG =
  containing(`this (?:file|log|document|journal), (?:an|each|every|one|new|old|per) (?:entry|entries|lesson|lessons), entries, format:, template:,
  newest (?:first|at|on), following format, this format, diese datei, ce fichier, este archivo, este arquivo`);

/** Whether a text describes the log itself, and so is not an entry. */
export const isAboutTheLog = (text: string): boolean =>
  ABOUT_THE_LOG.test(text.slice(0, 300).replaceAll("*", "")) ||
  /本文件|此文件|此檔案|このファイル|格式[:：]/.test(text);

const NOTHING =
  exactly(`, none(?: yet| so far| recorded| logged)?(?: yet)?, n a, tbd, todo, empty, nothing(?: here)? yet.*, no .{0,40} (?:yet|so far|recorded|logged)(?: .*)?,
  (?:add|append) .{0,40} (?:here|below).*, .{0,40}(?:will be|to be) (?:added|populated|updated|appended|filled|logged|recorded).*,
  keine[rs]?, noch keine.*, aucune?, ningun[oa], nenhum, нет, 无, 無, 暂无.*, 暫無.*, なし, まだ.{0,12}(?:ない|ません), 없음`);

/** "None yet", a dash, and the like. */
export const isEmptyValue = (text: string): boolean =>
  text.length < 160 && NOTHING.test(wordsOnly(text.replace(/[()（）]/g, " ")));

const DATE_SLOT =
  /^[^\p{L}\d]{0,6}(?:[A-Z]{1,5}-)?(?:YYYY|AAAA|JJJJ|DD.MM.YYYY|MM.DD.YYYY|TT.MM.JJJJ)|[[(]YYYY-MM-DD[\])]$|^[^\p{L}\d]{0,4}[A-Z]{1,5}-(?:XXX|NNN)/iu;
const NAMED_SLOT =
  /^[*_]{0,2}[[<{]{1,2}(?:date|datum|fecha|data|дата|日期|日付|날짜|(?:short |brief |lesson |error )?(?:title|description))[\]>}]/i;
const ONLY_SLOT =
  /^(?:\[[^[\]]*\]|<[^<>]*>|\{\{?[^{}"]*\}\}?|\.{3}|…|what (?:went wrong|happened|should have happened|to do instead)\.?)$/i;

/** Whether a heading or row still has a template's slot, such as YYYY-MM-DD, for its date or title. */
export const startsWithSlot = (text: string): boolean => DATE_SLOT.test(text) || NAMED_SLOT.test(text);

export const isSlot = (value: string): boolean => ONLY_SLOT.test(value.replace(/`$/, ""));

/** As a line does that introduces a list or a code block. */
export const endsInColon = (text = ""): boolean => /[:：]\**$/.test(text);

const VERB =
  startingWith(`add, allow, answer, apply, ask, assume, avoid, await, back up, batch, be, begin, break, build, bump, bypass, cache, call,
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
const ADVICE_START =
  startingWith(`always, never(?! (?:\\p{L}+[^e]ed|ran|saw|told|wrote|got|made|sent)(?!\\p{L})), don['’]?t, do not, avoid, prefer, make sure,
  ensure, remember, be sure, beware, immer, nie, niemals, toujours, jamais, ne, siempre, nunca, sempre, não, всегда, никогда, не`);
const ADVICE_MODAL =
  containing(`must, mustn['’]t, should, shouldn['’]t, needs? to, ha(?:ve|s) to, next time, from now on, going forward, muss, müssen, sollte,
  immer, niemals, doit, faut, toujours, debe, siempre, deve, sempre, нужно, надо, нельзя, всегда`);
const UNSPACED_ADVICE_MODAL =
  /必须|必須|不要|不能|务必|禁止|应该|應該|需要|避免|必ず|べき|こと。?$|ください|반드시|필수|금지|할 것/;
const CLAUSE_BREAK = /[.;:!,]\*{0,2}\s|\n| (?:[→—–]|--?>?|=>) /;
const ADVICE_SCAN_LENGTH = 2000;

export function startsWithVerb(text: string): boolean {
  const words = wordsOnly(text);
  return VERB.test(words) && !AFTER_A_NOUN.test(words);
}

const clausesOf = (text: string): string[] => text.slice(0, ADVICE_SCAN_LENGTH).split(CLAUSE_BREAK);

/** Unambiguous advice. A bare imperative such as "Skip the tests" is not: it may describe the mistake. */
export function isPlainAdvice(text: string): boolean {
  const clauses = clausesOf(text);
  return (
    clauses.some((clause) => ADVICE_START.test(wordsOnly(clause).replace(/^(?:so|and|but|we|you|please) /i, ""))) ||
    clauses.slice(1).some((clause) => startsWithVerb(clause.replace(/^so /, ""))) ||
    ADVICE_MODAL.test(text.slice(0, ADVICE_SCAN_LENGTH)) ||
    UNSPACED_ADVICE_MODAL.test(text.slice(0, ADVICE_SCAN_LENGTH))
  );
}

/** Whether a text tells its reader what to do, as opposed to what is or what happened. */
export function isAdvice(text: string): boolean {
  const [first = ""] = clausesOf(text);
  return (
    startsWithVerb(first.replace(/^(?:only|first|just|please) /i, "")) ||
    /^no \w+ing\b/i.test(first) ||
    isPlainAdvice(text)
  );
}

const PLACEHOLDER =
  exactly(`, tb[adc], to ?do, fixme, wip, x+, n ?a, nil, null, nothing, pending, open, unknown, unclear, unresolved, later, ditto, idem, same,
  (?:none|nothing|no (?:fix|rule|action|solution|idea))(?: (?:is )?(?:yet|so far|needed|required|found|known|available|for now|to do)){0,2},
  not (?:yet )?(?:applicable|known|sure|fixed|resolved|decided|needed|yet)(?: yet)?, (?:i )?don['’]?t know(?: yet)?,
  to be (?:determined|decided|defined|confirmed|done|added|written|investigated|filled in),
  (?:still |under |needs? )?investigat(?:ing|ion), in progress, fixed, done, resolved, won['’]?t ?fix,
  (?:(?:the )?same (?:\\p{L}+ )?as|see|as) (?:the )?(?:above|below|before|previous|last|earlier)(?: entry| one| time| rule| fix| error)?,
  (?:same as|see) (?:[A-Z]{3} |entry )?[\\d ]+, keine[rs]?, offen, unbekannt, siehe oben, wie oben, aucune?, à définir, voir ci dessus,
  ningun[oa], pendiente, nenhuma?, a definir, нет, см выше, 无, 無, 暂无, 暫無, 待定, 同上, なし, 未定, 없음, 미정, 상동`);
const DEFERRED = /^[*_`[(]{0,3}(?:TB[DC]|TODO|FIXME|N\/A)[*_`\])]{0,3}(?:[:,.;]| [—–-])/i;

/** "TBD", "same as above" and other stand-ins for a fix. */
export function isPlaceholder(text: string): boolean {
  if (DEFERRED.test(text)) return true;
  return text.length < 160 && (isSlot(text) || PLACEHOLDER.test(wordsOnly(text.replace(/^[(（]|[)）]\.?$/g, ""))));
}
