/** A pattern for any of some comma-separated alternatives. */
function anyOf(list: string): string {
  return `(?:${list.trim().split(/,\s+/).join("|")})`;
}

export const whole = (list: string): RegExp => new RegExp(`^${anyOf(list)}$`, "iu");
export const opening = (list: string): RegExp => new RegExp(String.raw`^${anyOf(list)}(?![\p{L}\d-])`, "iu");
export const word = (list: string): RegExp => new RegExp(String.raw`(?<!\p{L})${anyOf(list)}(?!\p{L})`, "iu");

/** A title's own words, without emoji, punctuation or a remark in brackets. */
export function bare(title: string): string {
  return title
    .slice(0, 200)
    .replace(/[(（][^()（）]*[)）]/g, " ")
    .replace(/[^\p{L}\d'’]+/gu, " ")
    .trim();
}

const GUIDE =
  whole(`(?:(?:entry|log|lesson|error|file|learning|record|new entry) )?(?:format|template|schema)s?(?: entry| (?:for|of) .*(?:entr|lesson|error|learning).*| guide| reference)?,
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
export const isGuideTitle = (title: string): boolean => GUIDE.test(bare(title));

const COLLECTION =
  word(`lessons, learnings, errors, mistakes, corrections, entries, log, journal, rules, patterns, gotchas, pitfalls,
  decisions, notes, issues, tips, practices, conventions, preferences, insights, takeaways, regeln, lektionen, erkenntnisse,
  leçons, erreurs, règles, lecciones, errores, reglas, lições, erros, regras, уроки, ошибки, правила`);
const UNSPACED_COLLECTION = /(?:记录|記錄|記録|日志|日誌|教训|教訓|规则|規則|まとめ|一覧|기록|교훈|목록)$/;
const SESSION =
  /^(?:session|sitzung|sesión|sessão|сессия|sprint|week|day)(?: \d.*| date| of| notes)?$|\bsession(?: \d+)?$/i;

export const isSessionTitle = (title: string): boolean => SESSION.test(bare(title)) || /^session ?[:—–-]/i.test(title);

/** A heading that names a set of entries, such as "Active rules". */
export function isCollectionTitle(title: string): boolean {
  const words = bare(title);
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
  opening(`always, never, don['’]?t, do not, avoid, prefer, use, verify, check, ensure, make sure, keep, ask, confirm, treat,
  stop, remember, immer, nie, niemals, toujours, jamais, ne, siempre, nunca, sempre, não, всегда, никогда, не`);
const OBLIGATION = word(
  "must, should, always, never, don['’]t, do not, muss, müssen, immer, niemals, doit, toujours, debe, deve, нужно, нельзя",
);
const UNSPACED_OBLIGATION = /必须|必須|不要|不能|务必|禁止|应该|必ず|べき|こと$|する$|반드시|필수|금지|할 것/;

export const opensWithCommand = (text: string): boolean => COMMAND.test(bare(text));

/** Whether a title tells its reader what to do, as opposed to naming a topic or a fault. */
export function isInstruction(title: string): boolean {
  const words = bare(title);
  const clauses = title.slice(0, 200).split(/[:;] | [—–-] /);
  return (
    (wordCount(words) >= 3 && (clauses.some(opensWithCommand) || OBLIGATION.test(words))) ||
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
  word(`this (?:file|log|document|journal), (?:an|each|every|one|new|old|per) (?:entry|entries|lesson|lessons), entries, format:, template:,
  newest (?:first|at|on), following format, this format, diese datei, ce fichier, este archivo, este arquivo`);

export const speaksOfTheLog = (text: string): boolean =>
  ABOUT_THE_LOG.test(text.slice(0, 300).replaceAll("*", "")) ||
  /本文件|此文件|此檔案|このファイル|格式[:：]/.test(text);

const NOTHING =
  whole(`, none(?: yet| so far| recorded| logged)?(?: yet)?, n a, tbd, todo, empty, nothing(?: here)? yet.*, no .{0,40} (?:yet|so far|recorded|logged)(?: .*)?,
  (?:add|append) .{0,40} (?:here|below).*, .{0,40}(?:will be|to be) (?:added|populated|updated|appended|filled|logged|recorded).*,
  keine[rs]?, noch keine.*, aucune?, ningun[oa], nenhum, нет, 无, 無, 暂无.*, 暫無.*, なし, まだ.{0,12}(?:ない|ません), 없음`);

/** "None yet", a dash, and the like. */
export const saysNothing = (text: string): boolean =>
  text.length < 160 && NOTHING.test(bare(text.replace(/[()（）]/g, " ")));

const DATE_BLANK =
  /^[^\p{L}\d]{0,6}(?:[A-Z]{1,5}-)?(?:YYYY|AAAA|JJJJ|DD.MM.YYYY|MM.DD.YYYY|TT.MM.JJJJ)|[[(]YYYY-MM-DD[\])]$|^[^\p{L}\d]{0,4}[A-Z]{1,5}-(?:XXX|NNN)/iu;
const NAMED_BLANK =
  /^[*_]{0,2}[[<{]{1,2}(?:date|datum|fecha|data|дата|日期|日付|날짜|(?:short |brief |lesson |error )?(?:title|description))[\]>}]/i;
const ONLY_BLANK =
  /^(?:\[[^[\]]*\]|<[^<>]*>|\{\{?[^{}"]*\}\}?|\.{3}|…|what (?:went wrong|happened|should have happened|to do instead)\.?)$/i;

/** A heading or row that still has a template's blanks for its date or title. */
export const opensWithBlank = (text: string): boolean => DATE_BLANK.test(text) || NAMED_BLANK.test(text);

export const isBlank = (value: string): boolean => ONLY_BLANK.test(value.replace(/`$/, ""));
