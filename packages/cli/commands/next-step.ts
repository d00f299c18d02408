import { STANDING_CHECKLIST } from "#core/formats";
import { waitingProposals } from "#core/memory";
import { chats } from "#core/records";
import { shorten } from "#core/text";
import { AGENTS, hookPlaces, hooksAt } from "#local/agents/registry";
import { readGuards } from "#local/guards/read-guards";
import { readChatSettings } from "#local/settings/chat-settings";
import type { WorkingCopy } from "#local/working-copy/working-copy";
import type { Environment } from "#models/catalogue";
import { checkPlugin } from "../doctor/plugin.js";
import type { Session } from "../session/session.js";
import { prose } from "../views/layout.js";

interface Step {
  why: string;
  args: string[];
}

/** Ends a command with the one that leads on to a first guard, in whatever order the person has gone so far. */
export async function printNextStep(session: Session, hasLearned = false): Promise<void> {
  if (session.printsJson) return;
  const step = await session.withWorkingCopy((copy) => nextStep(copy, session.io.env, hasLearned));
  session.print(step, ({ why, args }, paint) => [
    "",
    ...prose(why),
    `Next: ${paint("bold", session.commandLine(...args))}`,
  ]);
}

async function nextStep(copy: WorkingCopy, env: Environment, hasLearned: boolean): Promise<Step> {
  const { team, root } = copy;
  const { readers, projects } = await readChatSettings(env, root);
  const { guards } = await readGuards(env, root, STANDING_CHECKLIST);
  const [chat] = await chats.values(team.records, { limit: 1 });
  const guardable = (await waitingProposals(team)).find(
    ({ check, risks, contradicts }) => check !== null && risks.length + contradicts.length === 0,
  );
  if (guards.length === 0 && guardable)
    return {
      why: `Keep "${shorten(guardable.rule, 200)}", and have a guard enforce it.`,
      args: ["approve", guardable.id, "--guard"],
    };
  if (guards.length === 0 && readers.length === 0 && !hasLearned && chat === undefined)
    return { why: "Find the corrections in your past chats.", args: ["learn"] };
  const isConnected =
    (await hooksAt(hookPlaces({ env, root }, projects))).length > 0 ||
    (await checkPlugin({ env, root }))?.status === "ok";
  if (!isConnected)
    return {
      why: `No agent is connected yet, so none is ${guards.length > 0 ? "stopped by a guard" : "watched or guarded"}.`,
      args: ["connect", AGENTS.find(({ name }) => name === chat?.client)?.name ?? "claude-code"],
    };
  if (guards.length > 0) return { why: "As your agent works, see whether each mistake has stopped.", args: ["status"] };
  return {
    why: "No guard is on yet. Name a command that your agent must never run, such as this one.",
    args: ["guard", "add", "git push --force"],
  };
}
