import type { Command } from "commander";
import { InputError } from "#core/base";
import { isInSandbox } from "#local/git/variables";
import type { Session } from "../session/session.js";

export function addMcpCommand(program: Command, session: Session): void {
  program
    .command("mcp")
    .description("give an agent Darwin's tools, as an MCP server on standard input and output")
    .action(async () => {
      const { stdin, env, cwd } = session.io;
      if (stdin === undefined) throw new InputError("darwin mcp needs a standard input to read.");
      // A wrong folder or login should fail as the client starts the server, where it shows, and not at the first call.
      const isOff = isInSandbox(env, cwd);
      if (!isOff) await session.login();
      if (stdin.isTTY)
        session.progress.warn("This is for an MCP client to start, and now waits for one. Ctrl-C stops it.");
      session.progress.keepOutOfLogs();
      const { serveOverStdio } = await import("../mcp/stdio.js");
      await serveOverStdio(session, stdin, isOff);
    });
}
