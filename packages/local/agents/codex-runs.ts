// How `codex exec` runs a case, and what it says of the run.
import { join, resolve } from "node:path";
import { z } from "zod";
import { sum } from "#core/base";
import { decode, shellQuote } from "#core/text";
import type { ToolCall } from "#core/traces";
import type { Environment } from "#models/catalogue";
import { readIfPresent } from "../files/files.js";
import { SANDBOX_VARIABLE } from "../git/variables.js";
import type { NewArguments, Preset, RunPlace, RunReport } from "./agent.js";
import { optionsIn, switchesIn } from "./cli-arguments.js";
import { userHome } from "./paths.js";

const SANDBOX_SWITCHES = ["--full-auto", "--approve-for-me", "--yolo", "--dangerously-bypass-approvals-and-sandbox"];
const TRUSTED_FOLDER = /(["'])([^"'\n]+)\1\s*(?:\]\s*|\.|=\s*\{\s*)trust_level\s*=\s*["']trusted["']/g;
const TEAMS_KEY = /\bdwn_[a-z\d-]+_[\da-f]{64}/;
// Codex has no word of its own for what its sandbox stops. These are the system's, on Linux and macOS, and its log's.
const STOPPED_COMMAND = /Read-only file system|Operation not permitted/;
const STOPPED_PATCH = /approval request failed|patch rejected/;

export const Servers = z.array(
  z.object({
    name: z.string(),
    transport: z.looseObject({ type: z.string(), command: z.string().optional() }),
  }),
);
type Server = z.infer<typeof Servers>[number];

const TurnEnd = z.discriminatedUnion("type", [
  // The input includes what was cached, and the output what was reasoning.
  z.object({
    type: z.literal("turn.completed"),
    usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }),
  }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
]);

export function codexHome(env: Environment): string {
  return resolve(env.CODEX_HOME || join(userHome(env), ".codex"));
}

export const profile: NewArguments = (args) => optionsIn(args, ["-p", "--profile"]);

/** Codex merges this into the user's table, so each server must be named. An entry is valid only with a transport. */
export function serverOff({ name, transport }: Server): string {
  const nowhere = transport.type === "stdio" ? 'command="false"' : 'url="http://127.0.0.1:9"';
  return `${JSON.stringify(name)}={enabled=false,${nowhere}}`;
}

export const preset: Preset = {
  async argumentsFor(args, place, ask) {
    const { env, trustedAs, copy, copysGit } = place;
    const usersOwn = await textAt(join(codexHome(env), "config.toml"));
    // Trust lets a project's settings start programs, so the copy has it only if the project does.
    const isTrusted = [...usersOwn.matchAll(TRUSTED_FOLDER)].some(([, , path = ""]) => trustedAs.includes(path));
    const trust = isTrusted ? [option(`projects={${JSON.stringify(copy)}={trust_level="trusted"}}`)] : [];
    const overrides: NewArguments = (given) => [...profile(given), ...optionsIn(given, ["-c", "--config"]), ...trust];
    const settings = [usersOwn, isTrusted ? await textAt(join(copy, ".codex/config.toml")) : "", ...overrides(args)];
    const maySet = (key: RegExp): boolean => profile(args).length > 0 || settings.some((text) => key.test(text));

    const servers = maySet(/mcp_servers/) ? await ask("mcp list --json", Servers, overrides) : [];
    const hasSandbox =
      maySet(/^['"]?(?:sandbox_mode|default_permissions)\s*=/m) ||
      optionsIn(args, ["-s", "--sandbox"]).length + switchesIn(args, SANDBOX_SWITCHES).length > 0;
    const added = [
      ...["--json", "--ephemeral", "--skip-git-repo-check"].filter((flag) => switchesIn(args, [flag]).length === 0),
      ...(hasSandbox ? [] : ["--sandbox workspace-write"]),
      // Its sandbox keeps .git read-only, and nobody is there to approve a commit.
      ...(copysGit ? [`--add-dir ${shellQuote(copysGit)}`] : []),
      ...trust,
      option(`shell_environment_policy.set.${SANDBOX_VARIABLE}="1"`),
      ...(servers.length > 0 ? [option(withoutDarwin(servers, place))] : []),
    ];
    const start = args.findIndex(({ value }) => value === "exec" || value === "e") + 1;
    return args.map(({ text }) => text).toSpliced(start, 0, ...added);
  },

  report({ rows, stderr }, { steps }): RunReport | undefined {
    const ends = rows.flatMap((row) => TurnEnd.safeParse(row).data ?? []);
    const last = ends.at(-1);
    if (last === undefined) return undefined;
    const wasStopped = ({ outcome, command, edits, result }: ToolCall): boolean =>
      outcome === "refused" ||
      (outcome === "failed" && (command ? STOPPED_COMMAND.test(result) : !!edits && STOPPED_PATCH.test(stderr)));
    return {
      reply: steps.findLast(({ type }) => type === "assistant")?.text ?? "",
      error: last.type === "turn.failed" ? last.error.message : undefined,
      tokens: sum(ends.map((end) => ("usage" in end ? end.usage.input_tokens + end.usage.output_tokens : 0))),
      denied: steps.flatMap((step) => (step.type === "tool" && wasStopped(step) ? step : [])),
    };
  },

  howToAllow: () =>
    "To allow that, give the command line --sandbox workspace-write, and --add-dir for each other folder that it writes to",
};

/** Turns off a team's server. One that Codex starts gets none of Codex's variables, so it is told where it is. */
function withoutDarwin(servers: readonly Server[], { env }: RunPlace): string {
  const entries = servers.flatMap((server) => {
    const { name, transport } = server;
    const written = JSON.stringify(transport);
    const variables = Object.entries(env).flatMap(([key, value]) =>
      written.includes(`"${key}"`) ? (value ?? []) : [],
    );
    if ([written, ...variables].some((text) => TEAMS_KEY.test(text))) return serverOff(server);
    if (transport.command === undefined) return /darwin/i.test(name) ? serverOff(server) : [];
    return `${JSON.stringify(name)}={command=${JSON.stringify(transport.command)},env={${SANDBOX_VARIABLE}="1"}}`;
  });
  return `mcp_servers={${entries.join(",")}}`;
}

function option(setting: string): string {
  return `-c ${shellQuote(setting)}`;
}

async function textAt(path: string): Promise<string> {
  return decode(await readIfPresent(path)).text;
}
