import { rmSync } from "node:fs";
import type { HookProfile } from "#local/agents/agent";
import type { AgentEvent, HookAnswer } from "#local/agents/protocol";
import { ifPossible } from "../../hook-files/hook-files.js";
import { takeNews, takeNewsAtStart } from "../../hook-files/news.js";
import { type Decision, decisionIn } from "./decisions.js";
import { Guarding } from "./guarding.js";
import type { Hook } from "./hook.js";
import { remindersFor } from "./reminders.js";

const STILL_QUEUED = "Darwin: your decision is queued, and you will be told when it has been recorded.";

/** Acts on one event of an agent that runs Darwin's hook as a command. */
export async function answerCodingAgent(agent: HookProfile, hook: Hook, event: AgentEvent): Promise<HookAnswer> {
  const guarding = new Guarding(agent, hook, event);
  if (event.kind === "before-tool") {
    const answer = await guarding.beforeTool(event.tool);
    if (answer.deny) return answer;
    return { ...answer, context: [answer.context, remindersFor(hook, event, event.tool)].filter(Boolean).join("\n\n") };
  }
  if (event.kind === "subagent-start") return { context: hook.bootText() };
  // A subagent's prompts are not a person's, and its replies are not what the person gets.
  if (event.subagent) return {};
  const { transcript } = event;
  const noteActive = (): Promise<void> =>
    ifPossible(() => {
      hook.note({ kind: "active" }, transcript);
      hook.wake();
    });
  switch (event.kind) {
    case "start": {
      await noteActive();
      const context = hook.bootText();
      await ifPossible(() => hook.files.write("given", context, hook.session));
      if (event.isCompacted) guarding.log.add("compacted");
      return { context, news: event.isCompacted ? takeNews(hook.files) : takeNewsAtStart(hook.files) };
    }
    case "prompt": {
      const decision = event.isFromPerson ? decisionIn(event.text) : undefined;
      if (decision?.verb === "allow") return guarding.allow(decision.id);
      if (decision) return { reply: await decide(hook, decision) };
      guarding.startTurn(event.text);
      await noteActive();
      return { context: await changesSinceStart(hook), news: takeNews(hook.files) };
    }
    case "stop": {
      const answer = await guarding.endTurn(event.reply);
      if (answer.sendBack) return answer;
      await ifPossible(() => {
        hook.noteStop(event.reply, transcript);
        hook.wake();
      });
      return { news: [answer.news, takeNews(hook.files)].filter(Boolean).join("\n") || undefined };
    }
    case "end":
      hook.note({ kind: "end" }, transcript);
      hook.wake();
      return {};
  }
}

async function decide(hook: Hook, decision: Decision): Promise<string> {
  const { files, session } = hook;
  // So that this chat's next prompt carries the new rule.
  if (files.read("given", session) === undefined) files.write("given", hook.bootText(), session);
  const isDone = await hook.decide(decision);
  const lines = [takeNews(files), isDone ? undefined : STILL_QUEUED].filter(Boolean);
  // Another chat's hook may have taken the news first.
  return lines.join("\n") || 'Darwin: your decision has been dealt with. "darwin status" shows what still waits.';
}

/** A session starts on the cached text, and the worker brings that up to date while the user types. */
async function changesSinceStart(hook: Hook): Promise<string | undefined> {
  const given = hook.files.read("given", hook.session);
  if (typeof given !== "string") return undefined;
  const isCurrent = await hook.catchUp();
  const text = hook.bootText();
  await ifPossible(() =>
    isCurrent ? rmSync(hook.files.path("given", hook.session)) : hook.files.write("given", text, hook.session),
  );
  const [before, now] = [new Set(pointsIn(given)), new Set(pointsIn(text))];
  const rules = given.split(/^#+ /m).filter((section) => section.startsWith("Rules"));
  if (rules.flatMap(pointsIn).some((rule) => !now.has(rule)))
    return `This replaces the corrections and rules that you were given earlier.\n\n${text}`;
  const added = [...now].filter((line) => !before.has(line));
  return added.length > 0 ? `# More corrections and rules to follow\n\n${added.join("\n")}\n` : undefined;
}

function pointsIn(text: string): string[] {
  return text.split("\n").filter((line) => line.startsWith("- "));
}
