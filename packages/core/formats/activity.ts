import type { Problem } from "#core/base";
import { isEmptyValue, readRows, takeLeadingDate } from "#core/formats/log";
import { unclearDate } from "#core/text";

/** One row of `.agents/PROJECT.md`. */
export interface Activity {
  date: string | null;
  agents: string[];
  action: string | null;
  files: string[];
  outcome: string | null;
  line: number;
}

/** In the order that rows with no head are taken to have. */
const COLUMNS = [
  /date|when|^time|datum|fecha|^data$|дата|日付|日時|日期|날짜/,
  /agent|who|skill|агент|エージェント|担当|代理|에이전트/,
  /action|task|activity|summary|work|aktion|acción|ação|действие|アクション|作業|内容|操作|작업/,
  /file|artifact|scope|datei|fichier|archivo|arquivo|файл|ファイル|文件|파일/,
  /outcome|result|status|ergebnis|résultat|результат|結果|成果|结果|결과/,
];

export function readActivity(text: string): { entries: Activity[]; warnings: Problem[] } {
  const { rows, warnings } = readRows(text);
  const entries: Activity[] = [];
  for (const { cells, head, line } of rows) {
    const places = COLUMNS.map((name, index) => head?.findIndex((cell) => name.test(cell)) ?? index);
    // The file holds other tables too, such as decisions.
    if (places.slice(0, 2).includes(-1)) continue;
    const width = head?.length ?? COLUMNS.length;
    const fitted = [...cells.slice(0, width - 1), cells.slice(width - 1).join(" | ")];
    const [when = "", agents = "", action, files = "", outcome] = places.map((place) => fitted[place]);
    const date = takeLeadingDate(when)?.date;
    if (!date?.day) warnings.push(unclearDate(date ?? { written: when, index: 0, day: null }, line));
    entries.push({
      date: date?.day ?? null,
      agents: namesIn(agents, /[+,&/→、]|->| and /),
      action: action || null,
      files: namesIn(files, /[,;、]|<br ?\/?>/),
      outcome: outcome || null,
      line,
    });
  }
  const [first] = rows;
  if (entries.length === 0 && first) {
    warnings.push({ line: first.line, message: 'no activity was read: a table needs a "Date" and an "Agent" column.' });
  }
  return { entries, warnings };
}

/** Remarks in brackets, such as "(via Nexus)" and "(new)", are no part of a name. A path's own brackets are. */
function namesIn(cell: string, separator: RegExp): string[] {
  return cell
    .replace(/(?:(?<![\w/])\(|（)(?:[^()（）]|\([^()]{0,200}\)){0,1000}[)）](?!\/)/g, "")
    .split(separator)
    .map((name) => name.replace(/`|^\s?\*\*(?!\/)|(?<!\/)\*\*\s?$/g, "").trim())
    .filter((name) => !isEmptyValue(name));
}
