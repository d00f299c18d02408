import type { Command } from "commander";
import { NotFoundError } from "#core/base";
import { clockFrom } from "#local/settings/environment";
import { findRoot } from "#local/working-copy/working-copy";
import { HookFiles } from "../hook-files/hook-files.js";
import { allowOnce, PASS_LASTS_MINUTES } from "../hook-files/passes.js";
import type { Session } from "../session/session.js";

export function addAllowCommand(program: Command, session: Session): void {
  program
    .command("allow")
    .description("let a call that a guard stopped pass once")
    .argument("[id]", "the id that came with the stop (default: the last call that was stopped)")
    .action(async (id: string | undefined) => {
      const files = new HookFiles(await findRoot(session.folder));
      const stopped = allowOnce(files, { id }, clockFrom(session.io.env).now());
      if (!stopped)
        throw new NotFoundError(`No guard has stopped ${id ? `a call with the id ${id}` : "a call"} here lately.`);
      session.print({ id: stopped.id, call: stopped.shown }, ({ call }) => [
        `This may pass once, within ${PASS_LASTS_MINUTES} minutes. Ask the agent to try it again:`,
        `  ${call.replaceAll("\n", "\n  > ")}`,
      ]);
    });
}
