import type { Step, Trace } from "#core/traces";

const SLASH_COMMAND = /^\s*\/(?:skill\s+)?([\w:.-]{1,100})(?:\s+|$)/;

/** Adds what OpenClaw's messages mean to a plain list of them: its commands, and that several may await one reply. */
export function gatewayTrace(trace: Trace): Trace {
  const lastReply = trace.steps.findLastIndex(({ type }) => type === "assistant");
  const steps = trace.steps.map((step, index): Step => {
    if (step.type !== "user") return step;
    // The web chat's replies may raise no event, and then each message is a turn.
    const midTurn = (trace.steps[index - 1]?.type === "user" && index < lastReply) || undefined;
    const [command, skill] = SLASH_COMMAND.exec(step.text) ?? [];
    return command === undefined
      ? { ...step, midTurn }
      : { ...step, type: "context", skill, typed: step.text.slice(command.length), midTurn };
  });
  return { ...trace, steps };
}
