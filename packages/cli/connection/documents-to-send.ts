import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { MAX_UPLOAD_BYTES } from "#api/http/route";
import { Repository } from "#client/git";
import { InputError, type Progress, UnreadableError } from "#core/base";
import type { GivenDocuments } from "#core/research";
import { decode, plural, redact } from "#core/text";
import { documentsIn } from "#local/adapters/folder-documents";
import { pathWithin } from "#local/files/walk";
import { kindOfName } from "#sources/reading/kinds";

/** For the question and the limits that travel with them. */
const SPARE_BYTES = 20_000;

export function warnOfUnsentDocs(progress: Progress, root: string): void {
  if (existsSync(join(root, "docs")))
    progress.warn(
      'docs/ is not read, as the server has only the workspace and its added documents. "--sources docs" sends it.',
    );
}

/** A server can't read a folder here, so its documents go with the question. A PDF goes as its text. */
export async function documentsToSend(folder: string, progress: Progress, root: string): Promise<GivenDocuments> {
  const { readDocument } = await import("#sources/reading/page");
  const given: GivenDocuments = [];
  let bytes = SPARE_BYTES;
  const found = await documentsIn(folder, (message) => progress.warn(message));
  const real = await realpath(folder);
  // Outside git, the workspace's .gitignore files count for a folder in it.
  const top = pathWithin(root, real) === null ? real : root;
  const pathOf = (name: string): string => pathWithin(top, join(real, name)) ?? name;
  const ignored = await new Repository(top).ignored(found.map(({ name }) => pathOf(name)));
  if (ignored.size > 0 && ignored.size === found.length)
    throw new InputError(`Git ignores every document in ${folder}, and what it ignores is not sent to a server.`);
  if (ignored.size > 0)
    progress.warn(`Left out ${plural(ignored.size, "document")} that git ignores, such as ${[...ignored][0]}.`);
  for (const document of found.filter(({ name }) => !ignored.has(pathOf(name)))) {
    const { name, url } = document;
    try {
      const isPdf = kindOfName(name) === "pdf";
      const text = isPdf ? (await readDocument(document)).text : decode(await document.bytes()).text;
      given.push({ name: isPdf ? `${name}.txt` : name, url, text: redact(text) });
    } catch (error) {
      if (!(error instanceof UnreadableError)) throw error;
      progress.warn(`${name} was passed over: ${error.message}`);
      continue;
    }
    bytes += Buffer.byteLength(JSON.stringify(given.at(-1))) + 1;
    if (bytes > MAX_UPLOAD_BYTES)
      throw new InputError(`A server takes at most ${MAX_UPLOAD_BYTES / 1e6} MB of documents, and ${folder} has more.`);
  }
  if (given.length === 0) throw new InputError(`${folder} has no Markdown, text, HTML or PDF file to read.`);
  return given;
}
