import type { Library } from "#core/base";
import type { LocalContext } from "#models/local/cache";
import { createLibrary } from "#sources/library";
import { secretsFrom } from "../settings/environment.js";
import { documentsIn } from "./folder-documents.js";

/** The web, and any folder on this machine. */
export function libraryFor({ env, progress }: LocalContext): Library {
  const warn = (message: string): void => progress.warn(message);
  return createLibrary({ env, secrets: secretsFrom(env), folder: (path) => documentsIn(path, warn), warn });
}
