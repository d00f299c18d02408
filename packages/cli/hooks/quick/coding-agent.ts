import { rmSync } from "node:fs";
import type { HookProfile } from "#local/agents/agent";
import type { AgentEvent, HookAnswer } from "#local/agents/protocol";
import { ifPossible } from "../../hook-files/hook-files.js";
import { digest } from "../../hook-files/log-marks.js";
import { type NewsItem, takeNews, takeNewsAtStart, takeNewsForModel } from "../../hook-files/news.js";
import { type Decision, decisionIn } from "./decisions.js";
import { Guarding } from "./guarding.js";
import type { Hook } from "./hook.js";
import { OwnTranscript } from "./own-transcript.js";
import { remindersFor } from "./reminders.js";

const STILL_QUEUED = "Darwin: your decision is queued, and you will be told when it has been recorded.";

/** Acts on one event of an agent that runs Darwin's hook as a command. */
export async function answerCodingAgent(agent: HookProfile, hook: Hook, given: AgentEvent): Promise<HookAnswer> {
  const own = agent.lacks?.includes("transcript") ? new OwnTranscript(hook, agent.name) : undefined;
  const event = (await own?.takeIn(given).catch(() => given)) ?? given;
  const answer = await answerEvent(agent, hook, event);
  const { deny, news } = answer;
  if (deny && event.kind === "before-tool")
    await ifPossible(() => own?.endCall(event.tool, { outcome: "refused", result: deny }));
  if (!agent.lacks?.includes("messages-to-user") || deny) return answer;
  // The model has to pass the news on, and a guard's note waits for the next event that can reach it.
  const note: NewsItem | undefined = news ? { kind: "trouble", subject: news.replace(/^Darwin: /, "") } : undefined;
  if (note) await ifPossible(() => hook.files.write("news", note, digest(note.subject)));
  const line = event.kind === "start" || event.kind === "after-tool" ? takeNewsForModel(hook.files, "") : undefined;
  return { ...answer, context: joined(answer.context, line && `End your next reply to the user with: ${line}`) };
}

async function answerEvent(agent: HookProfile, hook: Hook, event: AgentEvent): Promise<HookAnswer> {
  const { lacks = [] } = agent;
  const guarding = new Guarding(agent, hook, event);
  if (event.kind === "before-tool") {
    const answer = await guarding.beforeTool(event.tool);
    if (answer.deny || lacks.includes("context-before-tool")) return answer;
    return { ...answer, context: joined(answer.context, remindersFor(hook, event, event.tool)) };
  }
  if (event.kind === "after-tool") {
    const changes = lacks.includes("context-with-prompt") ? await changesSinceStart(hook) : undefined;
    return { context: joined(changes, remindersFor(hook, event, event.tool)) };
  }
  if (event.kind === "subagent-start") return { context: hook.bootText() };
  // A subagent's prompts are not a person's, and its replies are not what the person gets.
  if (event.subagent) return {};
  const { transcript } = event;
  const news = (take = takeNews): string | undefined =>
    lacks.includes("messages-to-user") ? undefined : take(hook.files);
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
      return { context, news: news(event.isCompacted ? takeNews : takeNewsAtStart) };
    }
    case "prompt": {
      const decision = event.isFromPerson ? decisionIn(event.text) : undefined;
      if (decision?.verb === "allow") return guarding.allow(decision.id);
      if (decision) return { reply: await decide(hook, decision) };
      guarding.startTurn(event.text, event.isFromPerson);
      await noteActive();
      const context = lacks.includes("context-with-prompt") ? undefined : await changesSinceStart(hook);
      return { context, news: news() };
    }
    case "reply":
      return {};
    case "stop": {
      const answer = await guarding.endTurn(event.reply);
      if (answer.sendBack) return answer;
      await ifPossible(() => {
        hook.noteStop(event.reply, transcript);
        hook.wake();
      });
      return { news: [answer.news, news()].filter(Boolean).join("\n") || undefined };
    }
    case "end":
      hook.note({ kind: "end" }, transcript);
      hook.wake();
      return {};
  }
}

function joined(...texts: (string | undefined)[]): string {
  return texts.filter(Boolean).join("\n\n");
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
