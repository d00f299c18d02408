import { rmSync } from "node:fs";
import type { Connection, HookProfile } from "#local/agents/agent";
import { fieldsOf, ifPossible, textOf } from "../../hook-files/hook-files.js";
import { takeNews, takeNewsAtStart } from "../../hook-files/news.js";
import { type Decision, decisionIn } from "./decisions.js";
import { Hook } from "./hook.js";
import { needsPerson } from "./own-approval.js";

/** Past this, Claude Code shows the model only a preview. */
const MAX_OUTPUT_LENGTH = 10_000;
const STILL_QUEUED = "Darwin: your decision is queued, and you will be told when it has been recorded.";

type Input = Readonly<Record<string, unknown>>;

interface Answer {
  /** For the model. */
  context?: string | undefined;
  /** For the user. */
  news?: string | undefined;
  /** Darwin's own answer to the prompt, which the model is then not given. */
  reply?: string;
  permission?: { permissionDecision: "ask" | "deny"; permissionDecisionReason: string };
}

/** Acts on one event, and gives what to print. */
export async function answerCodingAgent(agent: HookProfile, connection: Connection, given: unknown): Promise<string> {
  const input = fieldsOf(given);
  const event = textOf(input.hook_event_name);
  if (event === "PreToolUse") return print(event, await beforeTool(agent, fieldsOf(input.tool_input)));
  const hook = new Hook(connection, textOf(input.session_id), textOf(input.agent_type) || agent.name);
  if (event === "SubagentStart") return print(event, { context: hook.bootText() });
  // A subagent's prompts are not a person's, and its replies are not what the person gets.
  return input.agent_id ? "" : print(event, await answer(hook, event, input));
}

async function answer(hook: Hook, event: string, input: Input): Promise<Answer> {
  const transcript = textOf(input.transcript_path);
  const noteActive = (): Promise<void> =>
    ifPossible(() => {
      hook.note({ kind: "active" }, transcript);
      hook.wake();
    });
  switch (event) {
    case "SessionStart": {
      await noteActive();
      const context = hook.bootText();
      await ifPossible(() => hook.files.write("given", context, hook.session));
      return { context, news: input.source === "compact" ? takeNews(hook.files) : takeNewsAtStart(hook.files) };
    }
    case "UserPromptSubmit": {
      const decision = isFromPerson(input) && decisionIn(typedPart(textOf(input.prompt)));
      if (decision) return { reply: await decide(hook, decision) };
      await noteActive();
      return { context: await changesSinceStart(hook), news: takeNews(hook.files) };
    }
    case "Stop":
      await hook.noteStop(textOf(input.last_assistant_message), transcript);
      hook.wake();
      return { news: takeNews(hook.files) };
    case "SessionEnd":
      hook.note({ kind: "end" }, transcript);
      hook.wake();
      return {};
    default:
      return {};
  }
}

async function beforeTool(agent: HookProfile, toolInput: Input): Promise<Answer> {
  const command = await needsPerson(toolInput, agent.agentPrograms);
  if (command === undefined) return {};
  const reason = `"${command}" is for a person to decide, not for an agent.`;
  return agent.canAsk
    ? { permission: { permissionDecision: "ask", permissionDecisionReason: reason } }
    : { permission: { permissionDecision: "deny", permissionDecisionReason: `${reason} Ask the user to run it.` } };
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

/** An editor puts the open file's name and the selected code in front of what was typed. */
function typedPart(prompt: string): string {
  return prompt.replace(/^(?:\s*<(ide_\w+)>[\s\S]*?<\/\1>)+\s*/, "");
}

/** Not every release names a prompt's source, so an agent is also stopped from scheduling a decision. */
function isFromPerson({ source = "user" }: Input): boolean {
  return source === "user" || source === "sdk";
}

/** JSON's escapes count toward the limit, so whole lines are left off the end until it fits. */
function print(hookEventName: string, { context, news, reply, permission }: Answer): string {
  if (reply) return JSON.stringify({ decision: "block", reason: reply });
  if (permission) return JSON.stringify({ hookSpecificOutput: { hookEventName, ...permission } });
  if (!context && !news) return "";
  const output = JSON.stringify({
    systemMessage: news,
    hookSpecificOutput: context ? { hookEventName, additionalContext: context } : undefined,
  });
  if (output.length < MAX_OUTPUT_LENGTH || !context) return output;
  const lastLine = context.lastIndexOf("\n", Math.min(context.length - 2, MAX_OUTPUT_LENGTH));
  return print(hookEventName, { context: lastLine > 0 ? context.slice(0, lastLine + 1) : "", news });
}
