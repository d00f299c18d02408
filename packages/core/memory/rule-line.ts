import type { Learning, RuleLine } from "../workspace/formats/learnings.js";
import { Source } from "./correction.js";
import { isActive, type Rule, RuleState } from "./rule.js";

// A rule's line holds enough of its record to rebuild it, so a new clone or a lost store repeats no work.

/** Null for a rule that has no place in LEARNINGS.md. One that was deleted or turned down leaves only its comment. */
export function toRuleLine(rule: Rule): RuleLine | null {
  const { id, source, status, count, corrections, skills } = rule;
  if (status === "held" || status === "latent") return null;
  const marker = {
    id,
    source,
    status: status === "active" ? "" : status,
    count: String(count),
    from: corrections.join(","),
    skills: skills.map(({ name, state }) => `${encodeURIComponent(name)}:${state}`).join(","),
  };
  if (!isActive(rule)) return { text: "", skills: [], marker };
  return {
    text: rule.text,
    skills: skills.filter(({ state }) => state !== "withdrawn").map(({ name }) => name),
    marker,
  };
}

export function fromRuleLine({ text, marker }: Learning, now: string): Rule | null {
  if (marker?.id === undefined || !/^r-[0-9a-f]{12}$/.test(marker.id)) return null;
  const list = (value = ""): string[] => value.split(",").filter(Boolean);
  const count = Math.max(1, Number.parseInt(marker.count ?? "", 10) || 1);
  const skills = list(marker.skills).map((pair) => {
    const [name = "", state] = pair.split(":");
    return {
      name: new URLSearchParams(`name=${name}`).get("name") ?? name,
      state: RuleState.catch("pending").parse(state),
    };
  });
  return {
    id: marker.id,
    text,
    source: Source.catch("person").parse(marker.source),
    createdAt: now,
    status: marker.status === "rejected" || marker.status === "deleted" ? marker.status : "active",
    risks: [],
    count,
    corrections: list(marker.from),
    alreadyCounted: count,
    skills,
  };
}
