// The hook of the Claude Code plugin, whose one argument is WORKER. It finds the workspace, and runs the usual hook.
import { join } from "node:path";
import { CLAUDE_CODE_HOOK, pluginWorkspace } from "./plugin-workspace.js";

const root = pluginWorkspace(process.env.CLAUDE_PROJECT_DIR ?? process.cwd());
if (root !== undefined) {
  process.argv.push(root);
  require(join(__dirname, CLAUDE_CODE_HOOK));
}
