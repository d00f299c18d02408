import { FORMAT_VERSION, refuseNewerFormat } from "../../store/format.js";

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
  const [, version, pairs] = MARKER.exec(text) ?? [];
  if (pairs === undefined) return null;
  refuseNewerFormat(Number(version), "An entry in this workspace");
  return Object.fromEntries(new URLSearchParams(pairs.replace(/[+&]/g, encodeURIComponent).replaceAll(" ", "&")));
}

const TAG = /(?<!\\)\[DARWIN\s*:([^\]\n]*)\]/gi;

export function writeTag(skill: string): string {
  return `[DARWIN: ${skill}]`;
}

/** Splits the skill tags off a heading or a rule. */
export function readTags(text: string): { skills: string[]; rest: string } {
  const skills = [...text.matchAll(TAG)].map(([, name = ""]) => name.replace(/[`*]/g, "").trim()).filter(Boolean);
  return { skills, rest: text.replace(TAG, "").trim() };
}
