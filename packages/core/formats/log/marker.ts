import { FORMAT_VERSION, refuseNewerFormat } from "#core/store";
import { lineAt } from "#core/text";

/** The comment that marks a line as Darwin's, and lets it be recognised when the store is gone. */
export type Marker = Readonly<Record<string, string>>;

export const MARKER = /(?<!\\)<!-- darwin v(\d+)((?: \w+=[^\s>]*)*) -->/;

export function writeMarker(fields: Marker): string {
  const pairs = Object.entries(fields)
    .filter(([, value]) => value !== "")
    .map(([name, value]) => ` ${name}=${value.replace(/[\s<>%|]/g, encodeURIComponent)}`);
  return `<!-- darwin v${FORMAT_VERSION}${pairs.join("")} -->`;
}

export function readMarker(text: string): Marker | null {
  const [, , pairs] = MARKER.exec(text) ?? [];
  if (pairs === undefined) return null;
  return Object.fromEntries(new URLSearchParams(pairs.replace(/[+&]/g, encodeURIComponent).replaceAll(" ", "&")));
}

/** Throws, naming the line, if a later release has written to this file. */
export function refuseNewerMarkers(text: string, path: string): void {
  for (const { 1: version, index } of text.matchAll(new RegExp(MARKER, "g"))) {
    if (Number(version) > FORMAT_VERSION)
      refuseNewerFormat(Number(version), `${path}:${lineAt(text, index)}: this entry`);
  }
}

const TAG = /(?<!\\)\[DARWIN\s*:([^\]\n]{0,200})\]/gi;

export function writeTag(skill: string): string {
  return `[DARWIN: ${skill}]`;
}

/** Splits the skill tags off a heading or a rule. */
export function readTags(text: string): { skills: string[]; rest: string } {
  const skills = [...text.matchAll(TAG)].map(([, name = ""]) => name.replace(/[`*]/g, "").trim()).filter(Boolean);
  return { skills, rest: text.replace(TAG, "").trim() };
}
