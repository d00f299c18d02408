import type { Environment } from "#models/catalogue";

/** Set for a command that runs as a model. */
export const SANDBOX_VARIABLE = "DARWIN_SANDBOX";
/** Starts the name of the temporary folder in which it works. */
export const SCRATCH_PREFIX = "darwin-copy-";

/** Whether a model's command started this process. An agent may hide its variables from the programs that it starts. */
export function isInSandbox(env: Environment, cwd: string): boolean {
  return Boolean(env[SANDBOX_VARIABLE]) || new RegExp(`/${SCRATCH_PREFIX}\\w{6}/`).test(cwd);
}

const WITHHELD = [
  // With these, a `darwin` that the agent runs could reach the team, or start the agent again.
  /^DARWIN_(?:URL|API_KEY|SECRET_KEY|\w*MODELS?)$/,
  // Git sets these for a hook, and they would lead it back to the user's repository.
  /^GIT_(?:\w*DIR|\w*WORK_TREE|\w*OBJECT_DIRECTOR\w+|(?:INDEX|GRAFT|SHALLOW)_FILE|PREFIX|NAMESPACE|QUARANTINE_PATH)$/,
  /^GIT_CONFIG(?:_PARAMETERS)?$/,
  // These name the folder that Darwin was started in.
  /^(?:OLDPWD|INIT_CWD|CLAUDE_PROJECT_DIR|npm_config_local_prefix|npm_package_json)$/,
  // Claude Code refuses to start when these say that it is inside another Claude Code.
  /^(?:CLAUDECODE|CLAUDE_CODE_ENTRYPOINT)$/,
];

/** The user's variables, but for those that lead back to their folder or their team. */
export function withoutWaysBack(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !WITHHELD.some((pattern) => pattern.test(name))));
}

/** For a command that works in `folder`, which lies in `scratch`. */
export function commandVariables(env: Environment, folder: string, scratch: string): Environment {
  const darwinOff = { DARWIN_HOOKS: "off", [SANDBOX_VARIABLE]: "1" };
  return { ...withoutWaysBack(env), PWD: folder, GIT_CEILING_DIRECTORIES: scratch, ...darwinOff };
}
