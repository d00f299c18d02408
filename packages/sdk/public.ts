// What an application sees. This file imports nothing, because core's declarations are not published.

export interface DarwinOptions {
  /** The service's address. Default: `DARWIN_URL`. */
  url?: string | undefined;
  /** A key with the role `agent`. It names its team. Default: `DARWIN_API_KEY`. */
  apiKey?: string | undefined;
  /** How long a text is used before it is fetched again, in the background. Default: 60,000. */
  refreshMs?: number | undefined;
  /** How long to wait for a skill's text. Default: 2,000. */
  timeoutMs?: number | undefined;
  /** Told of a failure that a cached text or a fallback covered, at most once a minute for each. Default: `console.warn`. */
  onError?: ((error: DarwinError) => void) | undefined;
}

export interface SkillOptions {
  /** The chat's id. A session keeps one version, and only sessions take part in a canary. */
  session?: string | undefined;
  variables?: Readonly<Record<string, string | number | boolean | null | undefined>> | undefined;
  /** The template to use when the service gives no text and none is cached. It has no guards. */
  fallback?: string | undefined;
}

export interface Skill {
  /** The system prompt, with its variables filled. */
  text: string;
  /** The SHA-256 of the SKILL.md. Null for the fallback. */
  version: string | null;
  /** Whether this session has an edit that is still on trial. */
  canary: boolean;
  /** For any span of the trace. */
  attributes: Record<string, string>;
  /** The same, for the Vercel AI SDK's `experimental_telemetry.metadata`. */
  metadata: Record<string, string>;
  /** Runs the guards on the end of a turn. Some need `calls`, the turn's tool calls. */
  checkReply(text: string, calls?: readonly Call[]): Verdict;
  /** Runs the guards on a tool call that has yet to run. Some need `earlier`, the turn's calls before it. */
  checkCall(name: string, input: unknown, earlier?: readonly Call[]): Verdict;
}

export interface Call {
  name: string;
  input: unknown;
  failed?: boolean | undefined;
}

export interface Verdict {
  /** No guard is broken. One that can't decide lets it through. */
  ok: boolean;
  /** `rule` is worded for the model: what the guard demands, and what to do instead. */
  broken: { id: string; enforce: "block" | "ask"; rule: string; evidence: string }[];
  undecided: { id: string; reason: string }[];
}

export interface Feedback {
  /** The OpenTelemetry trace's id, in hex. */
  trace: string;
  /** From 0, a thumbs-down, to 1, a thumbs-up. */
  score: number;
  comment?: string | undefined;
}

export class DarwinError extends Error {
  override readonly name = "DarwinError";

  constructor(
    /** `usage` is a fault in the call or the settings. `refused` is the service's no, as to a wrong key or an unknown skill. */
    readonly code: "usage" | "refused" | "unreachable",
    message: string,
  ) {
    super(message);
  }
}
