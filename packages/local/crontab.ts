import { existsSync } from "node:fs";
import { delimiter, isAbsolute, resolve } from "node:path";
import { InputError, TICK_MINUTES } from "#core/base";
import { redact } from "#core/text";
import type { Environment } from "#models/catalogue";

/** Cron starts with almost no variables. These decide what a run does, and hold no secret. */
const CARRIED = [
  "DARWIN_MODEL",
  "DARWIN_EDITOR_MODEL",
  "DARWIN_JUDGE_MODEL",
  "HF_ENDPOINT",
  "HF_HUB_OFFLINE",
  "OPENAI_BASE_URL",
  "ANTHROPIC_BASE_URL",
  "AWS_REGION",
  "AWS_PROFILE",
  "TZ",
];
/** Cron starts in the home folder, so these are made absolute. */
const FOLDERS = ["DARWIN_CACHE_DIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"];
const KEYS = [
  "AWS_SESSION_TOKEN",
  "AWS_BEARER_TOKEN_BEDROCK",
  "ANTHROPIC_API_KEY",
  "OPENAI_API_KEY",
  "AWS_ACCESS_KEY_ID",
  "AWS_SECRET_ACCESS_KEY",
  "HF_TOKEN",
];

/** All that cron itself puts in PATH. */
export const CRON_PATH = ["/usr/bin", "/bin"];
/** Common crons refuse, or cut short, a command of 1,000 bytes. */
const MAX_LINE_BYTES = 990;

export interface Crontab {
  line: string;
  /** Variables that are set here and may hold a secret, which the line leaves out. */
  secrets: string[];
}

/** The line that runs a command on every tick, with the variables that it has now. */
export function crontabFor(command: readonly string[], env: Environment, cwd: string): Crontab {
  const set = [...CARRIED, ...FOLDERS, ...KEYS].filter((name) => env[name]?.trim());
  const secrets = set.filter((name) => KEYS.includes(name) || redact(env[name] ?? "") !== env[name]);
  const given = (name: string): string => (FOLDERS.includes(name) ? resolve(cwd, env[name] ?? "") : (env[name] ?? ""));
  const variables = set.filter((name) => !secrets.includes(name)).map((name) => `${name}=${quote(given(name))}`);
  const lineWith = (folders: readonly string[]): string => {
    const path = folders.length > 0 ? [`PATH=${quote([...new Set([...folders, ...CRON_PATH])].join(delimiter))}`] : [];
    return `*/${TICK_MINUTES} * * * * ${[...variables, ...path, ...command.map(quote)].join(" ")}`;
  };
  // A command: model, and the tools that it calls, are found through PATH.
  const folders = (env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder) && existsSync(folder));
  while (folders.length > 0 && Buffer.byteLength(lineWith(folders)) > MAX_LINE_BYTES) folders.pop();
  return { line: lineWith(folders), secrets };
}

function quote(word: string): string {
  if (/\p{Cc}/u.test(word)) throw new InputError(`A crontab line can't hold ${JSON.stringify(word)}.`);
  if (/^[\w./:@+-]+$/.test(word)) return word;
  // Cron reads a bare % as a line break. Outside quotes, \% is a % whether or not cron takes the backslash away.
  return `'${word.replace(/['%]/g, "'\\$&'")}'`;
}
