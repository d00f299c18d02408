import { unescape as percentDecode } from "node:querystring";
import { shorten } from "#core/text";
import { type Content, HEADING, visibleLine } from "../content/content.js";

export const MAX_TITLE_LENGTH = 200;

const GENERIC =
  /^(?:read ?me|index|change ?log|changes|history|release notes|licen[cs]e|contributing|security|introduction|overview|getting started|rules|home|api|usage|install(?:ation)?|docs?|documentation|skill|untitled)$/i;

/** The title, first heading or file name. Where many documents would share it, the folder goes in front. */
export function titleOf({ title = "", paragraphs }: Content, name: string, url: string): string {
  const folders = name.split("/");
  const file = folders.pop() ?? "";
  const bareFile = file.replace(/\.\w+$/, "");
  const heading = paragraphs.find((paragraph) => paragraph.startsWith(HEADING))?.slice(HEADING.length);
  const declared = visibleLine(title);
  const own = declared || heading || file;
  const isVague = GENERIC.test(own) || (!declared && GENERIC.test(bareFile));
  const folder = folders.slice(-3).join("/") || folderIn(url);
  const saysFolder = lettersOf(own).includes(lettersOf(folder.replace(/.*\//, "")));
  return shorten(visibleLine(isVague && !saysFolder ? `${folder}: ${own}` : own), MAX_TITLE_LENGTH);
}

function lettersOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

function folderIn(address: string): string {
  const url = URL.parse(address);
  return percentDecode(url?.pathname.split("/").at(-2) ?? "") || (url?.hostname ?? "");
}
