// `darwin-loop/client`: how an application gets its skills from a Darwin service, and sends it feedback.
import { fillVariables, variablesIn } from "#core/text";
import {
  DarwinError,
  type DarwinOptions,
  type Feedback,
  type Skill,
  type SkillOptions,
  type Verdict,
} from "./public.js";
import { Service } from "./service.js";
import { Texts } from "./texts.js";

export * from "./public.js";

const passes = (): Verdict => ({ ok: true, broken: [], undecided: [] });

/** Make one for the whole process, since it holds the cache. */
export class Darwin {
  readonly #service: Service;
  readonly #texts: Texts;

  constructor({
    url = process.env.DARWIN_URL,
    apiKey = process.env.DARWIN_API_KEY,
    refreshMs = 60_000,
    timeoutMs = 2000,
    onError = (error) => console.warn(`Darwin: using a cached text or the fallback. ${error.message}`),
  }: DarwinOptions = {}) {
    for (const [name, value] of Object.entries({ refreshMs, timeoutMs }))
      if (!Number.isInteger(value) || value < 0)
        throw new DarwinError("usage", `${name} must be a whole number of milliseconds.`);
    this.#service = new Service(url, apiKey);
    this.#texts = new Texts(this.#service, { refreshMs, timeoutMs, onError });
  }

  /** The options for OpenTelemetry's `OTLPTraceExporter`. */
  exporterOptions(): { url: string; headers: Record<string, string> } {
    return { url: `${this.#service.address}/otlp/v1/traces`, headers: this.#service.authorization() };
  }

  /** Call it for each turn, so that a pulled canary ends at once. */
  async skill(name: string, { session: given, variables = {}, fallback }: SkillOptions = {}): Promise<Skill> {
    const session = given || undefined;
    const served = await this.#texts.get(name, session, fallback !== undefined);
    const template = served?.text ?? fallback ?? "";
    const values = valuesFor(served ? `The skill "${name}"` : `The fallback for "${name}"`, template, variables);
    // A fallback's trace is no evidence about the skill.
    const stated: Record<string, string> = served
      ? { "darwin.skill": name, "darwin.version": served.version, "darwin.variables": JSON.stringify(values) }
      : {};
    return {
      text: fillVariables(template, values),
      version: served?.version ?? null,
      canary: served?.canary ?? false,
      attributes: { ...stated, ...(session && { "session.id": session }) },
      metadata: { ...stated, ...(session && { sessionId: session }) },
      ...(served?.guards.length
        ? (await import("./guards.js")).checksOf(served.guards)
        : { checkReply: passes, checkCall: passes }),
    };
  }

  /** Throws if it was not stored. It is safe to send again, and may come before its trace. */
  feedback({ trace, score, comment }: Feedback): Promise<void> {
    return this.#service.feedback({ trace, score, comment: comment || undefined });
  }
}

/** Only those that the text uses, since they go into the trace. */
function valuesFor(subject: string, template: string, variables: SkillOptions["variables"]): Record<string, string> {
  const given = new Map(Object.entries(variables ?? {}).filter(([, value]) => value !== undefined && value !== null));
  const names = variablesIn(template);
  const missing = names.filter((name) => !given.has(name)).map((name) => `{{${name}}}`);
  if (missing.length > 0)
    throw new DarwinError("usage", `${subject} needs a value in \`variables\` for ${missing.join(", ")}.`);
  return Object.fromEntries(names.map((name) => [name, String(given.get(name))]));
}
