import type { Command } from "commander";
import { ROUTES } from "#api/routes/index";
import { demandsCommand } from "#core/guards";
import type { GuardChange } from "#core/jobs/decide";
import type { Status } from "#core/jobs/report";
import { readGuards } from "#local/guards/read-guards";
import { findRoot } from "#local/working-copy/working-copy";
import type { Session } from "../session/session.js";
import { changedGuardView, guardsView } from "../views/guards.js";
import { forbidCommand } from "./first-guard.js";

const TARGET = "the id of a check, or of a rule that has only one";
const ASK = "put a call that breaks it to you, instead of refusing it";
const SKILL = "whose checklist has it, if several have that id";

export function addGuardCommands(program: Command, session: Session): void {
  const guard = program.command("guard").description("list the guards, add one, or turn one on or off");
  const change = async (body: GuardChange): Promise<void> =>
    session.print(await session.call(ROUTES.changeGuard, { body }), changedGuardView);

  guard
    .command("list", { isDefault: true })
    .description("each guard with what it has stopped, and the rules' checks that could be guards")
    .action(async () => {
      const { guards, unguarded } = await statusOf(session);
      session.print({ guards, unguarded }, guardsView);
    });

  guard
    .command("add")
    .description("forbid a command: it becomes a rule, a check and a guard")
    .argument("<command>", "a program, and any words that must be among its arguments")
    .option("--ask", ASK)
    .action((command: string, options: { ask?: boolean }) => forbidCommand(session, command, options));

  guard
    .command("on")
    .description("enforce a check while agents work")
    .argument("<id>", TARGET)
    .option("--ask", ASK)
    .option("--skill <name>", SKILL)
    .action((target: string, { ask, skill }: { ask?: boolean; skill?: string }) =>
      change({ target, skill, change: ask ? "ask" : "block" }),
    );

  guard
    .command("off")
    .description("stop enforcing it; the check stays")
    .argument("<id>", TARGET)
    .option("--skill <name>", SKILL)
    .action((target: string, { skill }: { skill?: string }) => change({ target, skill, change: "off" }));
}

/** The team's status lists every guard as on. Trust is this person's, so it is warned of here. */
export async function statusOf(session: Session): Promise<Status> {
  const status = await session.call(ROUTES.getStatus);
  const demanding = status.guards.filter(({ check }) => demandsCommand(check));
  for (const checklist of new Set(demanding.map((each) => each.checklist)))
    for (const { assertion } of (await readGuards(session.io.env, await findRoot(session.folder), checklist)).untrusted)
      session.progress.warn(
        `${assertion.id} in ${checklist} demands a command, and is off for you until you run "darwin trust".`,
      );
  return status;
}
