import { parse, type Word } from "unbash";
import type { ModelReply } from "#core/base";
import { oneLine, parseJson, redact, shorten } from "#core/text";
import { isRow, TranscriptReader } from "#core/traces/readers";
import type { Agent, AgentCli, RunPlace } from "../agents/agent.js";
import { switchesIn } from "../agents/cli-arguments.js";
import type { Outcome } from "./run-command.js";
import { agentIn, askerFor } from "./shell-line.js";

const MOST_DENIALS_SHOWN = 3;
const SHOWN_CHARACTERS = 100;
/** The agent that these start can't see the files that a preset names, and `ssh` would parse its arguments again. */
const RUNS_ELSEWHERE = /(?:^|\/)(?:ssh|docker|podman|kubectl)$/;

/** A line that is one agent's CLI and nothing else, so that Darwin may choose what it prints. */
export interface AgentLine {
  agent: Agent;
  cli: AgentCli;
  args: readonly Word[];
  /** The line with other arguments. */
  with(args: readonly string[]): string;
}

export function agentLine(line: string): AgentLine | undefined {
  const [statement, ...others] = parse(line).commands;
  if (statement?.command.type !== "Command" || statement.background || others.length > 0) return undefined;
  const { command } = statement;
  if (RUNS_ELSEWHERE.test(command.name?.value ?? "")) return undefined;
  const { agent, args = [], program } = agentIn(command) ?? {};
  const redirects = command.suffix.filter(({ type }) => type !== "Word").map(({ pos, end }) => line.slice(pos, end));
  const keepsOutput = redirects.every((redirect) => /^2>(?!&1)/.test(redirect));
  if (!agent?.cli || !program || !keepsOutput || switchesIn(args, agent.cli.batchMode).length === 0) return undefined;
  return {
    agent,
    cli: agent.cli,
    args,
    with: (given) => [line.slice(0, program.end), ...given, ...redirects].join(" "),
  };
}

/** The line for one case. `run` runs a line as the call will, and `folder` is for temporary files. */
export async function withPreset(
  line: AgentLine,
  place: RunPlace,
  folder: string,
  run: (line: string) => Promise<unknown>,
): Promise<string> {
  const ask = askerFor(line.agent, folder, (args) => run(line.with(args(line.args))));
  return line.with(await line.cli.preset.argumentsFor(line.args, place, ask));
}

type Run = Pick<ModelReply, "text" | "tokens" | "steps" | "denial"> & { error?: string | undefined };

/** Where a run starts. */
export interface Start {
  folder: string;
  branch?: string | undefined;
}

export function plainReply({ stdout }: Outcome): Run {
  return { text: stdout.trimEnd(), tokens: 0 };
}

/** Output that is not the agent's stream of events is a plain reply. */
export function readRun({ agent, cli }: AgentLine, outcome: Outcome, start: Start): Run {
  const { stdout, stderr } = outcome;
  const rows = stdout.split("\n").map(parseJson).filter(isRow);
  const reader = new TranscriptReader(start.folder);
  // Neither agent's stream gives the branch, and Codex's doesn't give the folder.
  reader.chat.movedTo(start.folder);
  reader.chat.branch = start.branch;
  reader.readValue(rows);
  const report = cli.preset.report({ rows, stderr }, reader.chat);
  if (report === undefined) {
    if (!reader.finish()?.trace.client) return plainReply(outcome);
    const last = reader.chat.steps.at(-1)?.text;
    return {
      text: "",
      tokens: 0,
      error: `${stderr.trim()}\nIts run did not end.${last ? ` Its last step was ${quoted(last)}` : ""}`,
    };
  }
  const { reply, tokens, error, denied } = report;
  for (const call of denied) call.outcome = "refused";
  const shown = denied.slice(-MOST_DENIALS_SHOWN);
  const calls = new Set(shown.map(({ text, command }) => quoted(command ?? text)));
  const denial = `${agent.title} was denied permission for ${[...calls].join(", ")}. ${cli.preset.howToAllow(shown)}`;
  return { text: reply, tokens, error, steps: reader.chat.steps, denial: shown.length > 0 ? denial : undefined };
}

function quoted(text: string): string {
  return `"${shorten(oneLine(redact(text)), SHOWN_CHARACTERS)}"`;
}
