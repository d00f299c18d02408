const MAX_DECISION_LENGTH = 2000;

export interface Decision {
  verb: "approve" | "reject";
  proposals: string[];
}

/** Lets a call that a guard stopped pass once. With no id it is the last one. */
export interface Allowance {
  verb: "allow";
  id: string | undefined;
}

/** Only a whole message decides. "Should I darwin approve p-1?" is a question. */
export function decisionIn(message: string): Decision | Allowance | undefined {
  if (message.length > MAX_DECISION_LENGTH) return undefined;
  const [program, verb, ...ids] = message.trim().split(/[ \t]+/);
  if (program !== "darwin") return undefined;
  if (verb === "allow") return /^[\w-]{0,64}$/.test(ids.join(" ")) ? { verb, id: ids[0] } : undefined;
  if (verb !== "approve" && verb !== "reject") return undefined;
  return ids.length > 0 && ids.every((id) => /^[pg]-[\da-z]{1,64}$/.test(id))
    ? { verb, proposals: [...new Set(ids)] }
    : undefined;
}
