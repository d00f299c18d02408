import { readChecklist } from "#core/formats";
import { judgeCall, toGuard, triggeredBy } from "#core/guards";
import { stepOfCall } from "#core/traces/readers";

/** Gives a function that judges a script as a hook does, and names the guards that stop it or can't decide. */
export function guardsOn(commands) {
  const assertions = Object.entries(commands).map(([id, fields]) => ({
    ...{ id, type: "not-runs", enforce: "block" },
    ...(typeof fields === "string" ? { value: fields } : fields),
  }));
  const checklist = readChecklist(JSON.stringify({ assertions }), "checklist.json");
  const guards = checklist.assertions.map((assertion) => toGuard(assertion, "checklist.json"));
  return (command) => {
    const call = stepOfCall("Bash", { command }, { folder: "/app", root: "/app" });
    const isTriggered = triggeredBy(call);
    const objections = judgeCall(
      guards.filter(({ trigger }) => isTriggered(trigger)),
      call,
    );
    const idsOf = (wanted) =>
      objections.flatMap(({ guard, isBroken }) => (isBroken === wanted ? guard.assertion.id : []));
    return { stopped: idsOf(true), undecided: idsOf(false) };
  };
}

export const COMMON_GUARDS = { npm: "npm", docker: "docker", amend: "git commit --amend", push: "git push" };
