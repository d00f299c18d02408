import { type Command, CommanderError } from "commander";
import { InputError, InterruptedError } from "#core/base";
import { hideSecretsOf, redact } from "#core/text";
import { describeFailure } from "#local/files/files";
import { isInSandbox } from "#local/git/variables";
import { addAllowCommand } from "./commands/allow.js";
import { addApplicationCommands } from "./commands/applications.js";
import { addBackupCommands } from "./commands/backups.js";
import { addConnectCommand } from "./commands/connect.js";
import { addDecisionCommands } from "./commands/decisions.js";
import { addFitnessCommands } from "./commands/fitness.js";
import { addGuardCommands } from "./commands/guard.js";
import { addLearnCommand } from "./commands/learn.js";
import { addLookCommands } from "./commands/look.js";
import { addLoopCommands } from "./commands/loop.js";
import { addMcpCommand } from "./commands/mcp.js";
import { addMemoryCommands } from "./commands/memory.js";
import { addOperatorCommands } from "./commands/operate.js";
import { addResearchCommands } from "./commands/research.js";
import { addSetUpCommands } from "./commands/set-up.js";
import { addTeamCommands } from "./commands/team.js";
import { addUiCommand } from "./commands/ui.js";
import { answeredAtOnce, everyCommand, GLOBAL_OPTIONS, VERSION } from "./help/front-page.js";
import { GuidedCommand } from "./help/guided-command.js";
import { type Io, painterFor, printable } from "./screen/terminal.js";
import { Session } from "./session/session.js";

const OFF = "Darwin is off in this run. It has nothing to tell you, and records nothing.";

export function buildProgram(io: Io): { program: Command; session: Session } {
  const program = new GuidedCommand("darwin")
    .version(VERSION, "--version", "print the version")
    .helpOption("-h, --help", "show this page")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({
      writeOut: (text) => io.stdout.write(text),
      writeErr: (text) => io.stderr.write(redact(text)),
      outputError: (text, write) => write(printable(text)),
      getOutHelpWidth: () => Math.min(io.stdout.columns || 80, 100),
      // Commander would go by the process's own streams, and strip what the painter has decided on.
      getOutHasColors: () => true,
    })
    .exitOverride();
  for (const [flags, description] of Object.entries(GLOBAL_OPTIONS)) program.option(flags, description);
  program.helpInformation = () => everyCommand(painterFor(io.stdout, io.env));
  const session = new Session(io, program);
  for (const add of [
    addSetUpCommands,
    addConnectCommand,
    addLearnCommand,
    addLoopCommands,
    addMemoryCommands,
    addMcpCommand,
    addResearchCommands,
    addLookCommands,
    addUiCommand,
    addDecisionCommands,
    addGuardCommands,
    addAllowCommand,
    addFitnessCommands,
    addBackupCommands,
    addTeamCommands,
    addApplicationCommands,
    addOperatorCommands,
  ])
    add(program, session);
  return { program, session };
}

/** An agent that is being tested must not read the rule under test, and what it does there is not real work. */
function turnOff(program: Command, io: Io): void {
  program.hook("preAction", (_, command) => {
    // It starts with no tools, since a client may refuse to run without its servers.
    if (command.name() === "mcp") return;
    if (program.opts().json) io.stdout.write(`${JSON.stringify({ off: OFF })}\n`);
    else io.stderr.write(`${OFF}\n`);
    throw new CommanderError(0, "darwin.off", OFF);
  });
}

/** Runs one command line and returns its exit status. */
export async function runCli(args: readonly string[], io: Io): Promise<number> {
  if (answeredAtOnce(args, io)) return 0;
  hideSecretsOf(io.env);
  const { program, session } = buildProgram(io);
  if (isInSandbox(io.env, io.cwd)) turnOff(program, io);
  try {
    await program.parseAsync(args, { from: "user" });
    return session.exitCode;
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return 0;
    const lacksCommand = error instanceof CommanderError && error.code === "commander.help";
    const message = lacksCommand ? "error: name a command" : redact(describeFailure(error));
    session.progress.clear();
    // Commander has already said what was wrong with the usage.
    if (!(error instanceof CommanderError))
      io.stderr.write(`${printable(io.env.DARWIN_DEBUG && error instanceof Error ? `${error.stack}` : message)}\n`);
    if (args.includes("--json")) io.stdout.write(`${JSON.stringify({ error: message })}\n`);
    if (error instanceof InterruptedError) return 130;
    return error instanceof InputError || error instanceof CommanderError ? 2 : 1;
  }
}
