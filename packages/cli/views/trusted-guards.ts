import { oneLine } from "#core/text";
import type { TrustedGuard } from "#local/guards/trust-guards";

export function trustedGuardsView(guards: readonly TrustedGuard[]): string[] {
  if (guards.length === 0) return [];
  return [
    "These guards have the agent run a command, and are now trusted:",
    ...guards.map(({ checklist, id, rule }) => `  ${oneLine(`${checklist}, ${id}: ${rule}`)}`),
  ];
}
