import { existsSync } from "node:fs";
import { realpath, rm, rmdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import { InputError, messageOf, sha256 } from "#core/base";
import { openStored, stamp } from "#core/store";
import { decode } from "#core/text";
import type { Environment } from "#models/catalogue";
import { ifMissing, readIfPresent, writeAtomically } from "../files/files.js";
import { configFolder } from "../settings/environment.js";
import type { SettingsText, Syntax } from "./settings-text.js";

/** How to get a file's old bytes back. It holds none of them, since settings may hold keys. */
const Receipt = z.object({
  /** Of the text as Darwin left it. */
  hash: z.string(),
  insertions: z.array(z.tuple([z.int(), z.int()])),
  made: z.enum(["nothing", "file", "folder"]),
});
type Receipt = z.infer<typeof Receipt>;

/** Darwin's part of a tool's settings. */
export interface Part {
  path: string;
  syntax: Syntax;
  /** Whether it is there, just as `add` would put it. */
  isIn(settings: SettingsText): boolean;
  add(settings: SettingsText): void;
  /** For a file that has been changed since. */
  remove(settings: SettingsText): void;
}

/** Throws, with the line, if they are broken. */
export async function readToolSettings(part: Pick<Part, "path" | "syntax">): Promise<SettingsText> {
  return settingsIn(decode(await read(part.path)).text, part);
}

/** Puts the part in, in place of an earlier one, or takes it out. False if the file already was as it should be. */
export async function setPart(env: Environment, part: Part, isWanted: boolean): Promise<boolean> {
  if (isWanted && part.isIn(await readToolSettings(part))) return false;
  // Settings are often a link into someone's dotfiles, which must stay one.
  const path = (await realpath(part.path).catch(ifMissing)) ?? part.path;
  const receiptPath = join(configFolder(env), "connections", `${sha256(part.path)}.json`);
  const [bytes, stored] = [await read(path), await readIfPresent(receiptPath)];
  const receipt = stored && openStored(Receipt, stored.toString(), `receipt ${receiptPath}`);
  const file = decode(bytes);
  const before = await withoutPart(file.text, part, receipt);
  const isDarwins = before.replace(/\s/g, "").length <= "{}".length && receipt && receipt.made !== "nothing";
  if (isWanted) {
    const settings = await settingsIn(before, part);
    part.add(settings);
    const missing = existsSync(dirname(path)) ? "file" : "folder";
    const made = bytes === undefined ? missing : isDarwins ? receipt.made : "nothing";
    const { text, insertions } = settings;
    await writeAtomically(receiptPath, stamp({ hash: sha256(text), insertions, made } satisfies Receipt));
    await writeAtomically(path, file.encode(text));
    return true;
  }
  if (isDarwins) await rm(path, { force: true });
  else if (before !== file.text) await writeAtomically(path, file.encode(before));
  if (isDarwins && receipt.made === "folder") await removeIfEmpty(dirname(path));
  await rm(receiptPath, { force: true });
  return before !== file.text;
}

export function removeIfEmpty(folder: string): Promise<void> {
  return rmdir(folder).catch(() => {});
}

async function withoutPart(text: string, part: Part, receipt: Receipt | undefined): Promise<string> {
  if (receipt?.hash === sha256(text))
    return receipt.insertions.reduceRight((rest, [at, length]) => rest.slice(0, at) + rest.slice(at + length), text);
  const settings = await settingsIn(text, part);
  if (settings.insertions.length > 0) return text;
  part.remove(settings);
  return settings.text;
}

/** Every command loads the registry, and few need this parser. */
async function settingsIn(text: string, { path, syntax }: Pick<Part, "path" | "syntax">): Promise<SettingsText> {
  const { SettingsText } = await import("./settings-text.js");
  return new SettingsText(text, path, syntax);
}

function read(path: string): Promise<Buffer | undefined> {
  return readIfPresent(path).catch((error: unknown) => {
    throw new InputError(`${path} can't be read: ${messageOf(error)}. Nothing was changed.`);
  });
}
