// The plugin that enforces guards in OpenClaw, whose hooks see no tool call: its manifest, and its entry in the settings.
import type { Health } from "./agent.js";
import type { Part } from "./settings-file.js";
import type { SettingsText } from "./settings-text.js";

export const PLUGIN_ID = "darwin";
const ENTRY = ["plugins", "entries", PLUGIN_ID];
const ENABLED = [...ENTRY, "enabled"];
/** Without it, a plugin is not shown the end of a turn. */
const SEES_REPLIES = [...ENTRY, "hooks", "allowConversationAccess"];
const ALLOWED = ["plugins", "allow"];

export const MANIFEST = {
  id: PLUGIN_ID,
  name: "Darwin",
  activation: { onStartup: true },
  configSchema: { type: "object", additionalProperties: false },
};

export const pluginEntry: Pick<Part, "isIn" | "add" | "remove"> = {
  isIn: (settings) => whyLeftAlone(settings) !== undefined || isOn(settings),
  add(settings) {
    if (whyLeftAlone(settings)) return;
    for (const path of [ENABLED, SEES_REPLIES]) if (settings.get(path) === undefined) settings.add(path, true);
    if (!isAllowed(settings)) settings.add([...ALLOWED, -1], PLUGIN_ID);
  },
  remove(settings) {
    settings.remove(ENTRY);
    const allowed = listAt(settings, ALLOWED);
    // An empty list would allow every plugin.
    if (allowed.length > 1 && allowed.includes(PLUGIN_ID)) settings.remove([...ALLOWED, allowed.indexOf(PLUGIN_ID)]);
  },
};

/** Why the plugin can't be turned on without overruling the user, or guessing what another file holds. */
export function pluginWarning(settings: SettingsText): Required<Health> | undefined {
  const cause = whyLeftAlone(settings);
  if (cause === undefined) return undefined;
  const mend = `Run "openclaw plugins enable ${PLUGIN_ID}", and set ${SEES_REPLIES.join(".")} to true.`;
  return { message: `Guards may not hold in OpenClaw, as ${cause}.`, mend };
}

function whyLeftAlone(settings: SettingsText): string | undefined {
  const off = [["plugins", "enabled"], ENABLED, SEES_REPLIES].find((path) => settings.get(path) === false);
  if (off) return `${off.join(".")} is false`;
  if (listAt(settings, ["plugins", "deny"]).includes(PLUGIN_ID)) return "plugins.deny names its plugin";
  const isIncluded = [0, 1, 2, 3].some((depth) => settings.get([...ENTRY.slice(0, depth), "$include"]) !== undefined);
  return isIncluded && !isOn(settings) ? "the plugins' settings may come from an $include" : undefined;
}

function isOn(settings: SettingsText): boolean {
  return settings.get(ENABLED) === true && settings.get(SEES_REPLIES) === true && isAllowed(settings);
}

function isAllowed(settings: SettingsText): boolean {
  const allowed = listAt(settings, ALLOWED);
  return allowed.length === 0 || allowed.includes(PLUGIN_ID);
}

function listAt(settings: SettingsText, path: string[]): unknown[] {
  const value = settings.get(path);
  return Array.isArray(value) ? value : [];
}
