import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { z } from "zod";
import type { Environment } from "#models/catalogue";
import { fieldsOf } from "../files/hook-files.js";
import type { Part } from "./settings-file.js";
import type { SettingsText } from "./settings-text.js";

const SWITCH = ["hooks", "internal", "enabled"];
const ENTRIES = ["hooks", "internal", "entries"];
export const HOOK_NAME = "darwin";

const folder = z.string().trim().min(1).optional().catch(undefined);
const Agent = z.object({ workspace: folder, default: z.boolean().optional().catch(undefined) });
const Agents = z.object({
  defaults: z.object({ workspace: folder }).optional().catch(undefined),
  entries: z.record(z.string(), Agent).optional().catch(undefined),
  /** What earlier releases have in place of `entries`. */
  list: z
    .array(Agent.extend({ id: z.string() }))
    .optional()
    .catch(undefined),
});

/** Where OpenClaw keeps things, by its own variables. */
export class OpenClawHome {
  readonly state: string;
  readonly config: string;

  constructor(private readonly env: Environment) {
    const profile = env.OPENCLAW_PROFILE?.trim() || "default";
    this.state = this.expand(
      env.OPENCLAW_STATE_DIR?.trim() || (profile === "default" ? "~/.openclaw" : `~/.openclaw-${profile}`),
    );
    this.config = this.expand(env.OPENCLAW_CONFIG_PATH?.trim() || join(this.state, "openclaw.json"));
  }

  /** Each agent's folder, as far as the settings tell. The gateway names the true one whenever an agent runs. */
  folders(settings: SettingsText): Record<string, string> {
    const { defaults, entries, list } = Agents.safeParse(settings.get(["agents"])).data ?? {};
    const named = entries ? Object.entries(entries).map(([id, agent]) => ({ id, ...agent })) : (list ?? []);
    const agents: typeof named = named.length > 0 ? named : [{ id: "main" }];
    const heir = agents.find((agent) => agent.default) ?? (agents.length === 1 || !entries ? agents[0] : undefined);
    const shared = defaults?.workspace;
    const usual = (id: string): string => {
      if (id === heir?.id) return shared ?? (this.env.OPENCLAW_WORKSPACE_DIR?.trim() || join(this.state, "workspace"));
      return shared ? join(shared, id.toLowerCase()) : join(this.state, `workspace-${id.toLowerCase()}`);
    };
    return Object.fromEntries(
      agents.map(({ id, workspace }) => [id.toLowerCase(), this.expand(workspace ?? usual(id))]),
    );
  }

  private expand(path: string): string {
    const user = this.env.HOME || homedir();
    const under = (home: string, given: string): string => resolve(given.replace(/^~(?=$|[\\/])/, () => home));
    return under(under(user, this.env.OPENCLAW_HOME?.trim() || user), path);
  }
}

/** Why the hook can't be turned on without overruling the user, or guessing what another file holds. */
export function whyNotEnabled(settings: SettingsText): string | undefined {
  if (settings.get(SWITCH) === false) return `${SWITCH.join(".")} is false`;
  if (settings.get([...ENTRIES, HOOK_NAME, "enabled"]) === false) return "it has been disabled";
  const isIncluded = [0, 1, 2, 3].some((depth) => settings.get([...ENTRIES.slice(0, depth), "$include"]) !== undefined);
  return isIncluded && !isEnabled(settings) ? "its settings may come from an $include" : undefined;
}

export function openClawPart(path: string): Part {
  return {
    path,
    syntax: "JSON5",
    isIn: isEnabled,
    add(settings) {
      // Earlier releases load no hook without this. Beside a named entry it turns on no other.
      if (settings.get(SWITCH) === undefined) settings.add(SWITCH, true);
      settings.add([...ENTRIES, HOOK_NAME, "enabled"], true);
    },
    remove(settings) {
      if (settings.get([...ENTRIES, HOOK_NAME]) === undefined) return;
      settings.remove([...ENTRIES, HOOK_NAME]);
      // Left alone, the switch would turn on every hook that there is.
      if (!namesHooks(settings) && settings.get(SWITCH) === true) settings.remove(SWITCH);
    },
  };
}

/** With the switch on and no hook named, all are loaded, and naming one would turn the others off. */
function isEnabled(settings: SettingsText): boolean {
  const loadsAll = settings.get(SWITCH) === true && !namesHooks(settings);
  return loadsAll || settings.get([...ENTRIES, HOOK_NAME]) !== undefined;
}

function namesHooks(settings: SettingsText): boolean {
  return Object.keys(fieldsOf(settings.get(ENTRIES))).length > 0;
}
