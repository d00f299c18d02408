import {
  IncompleteReplyError,
  ModelBusyError,
  ModelReplyError,
  ModelThrottledError,
  RequestAdjustedError,
} from "../errors.js";
import type { Model, ModelReply, ModelRequest } from "../ports.js";
import type { Work } from "../scoring/work.js";
import { getProfile } from "../teams/profile.js";
import { refuseIfHalted } from "../teams/run.js";
import { stopIfInterrupted, type Team } from "../teams/team.js";
import { redact } from "../text/redact.js";
import { estimateTokens } from "../text/wording.js";
import type { Settings } from "../workspace/formats/settings.js";
import { reserve, settleCost } from "./budget.js";

/** For the roles and marks that a server wraps the messages in. */
const WRAPPING_TOKENS = 100;
/** With less than this left for the reply, a budget has run out. */
const LEAST_REPLY_TOKENS = 4096;
const ATTEMPTS = 3;
const FIRST_BACK_OFF_MS = 500;

/** The one way to a model: redacted both ways, counted before each call, and retried while it is busy. */
export async function askModel(
  team: Team,
  budget: string,
  model: Model,
  settings: Settings,
  { system, user, project, withoutTools }: Pick<ModelRequest, "system" | "user" | "project" | "withoutTools">,
): Promise<Work> {
  const [maxTokens, seconds] = [replyLimit(model, settings), settings.commandSeconds];
  const redacted = {
    system: redact(system),
    user: redact(user),
    project,
    withoutTools,
    maxTokens,
    seconds,
    signal: team.signal,
  };
  for (let failures = 0; ; ) {
    stopIfInterrupted(team);
    await model.ready();
    try {
      const { text, incomplete, files = [] } = await payFor(team, budget, model, redacted);
      if (isCutOff(incomplete))
        throw new IncompleteReplyError("the reply was cut off at its token limit (maxTokens in darwin.yaml)");
      if (incomplete !== null) throw new IncompleteReplyError(`the reply was stopped early (${incomplete})`);
      if (text.trim() === "" && files.length === 0) throw new IncompleteReplyError("the reply was empty");
      return {
        reply: redact(text),
        files: files.map((file) => ({ ...file, path: redact(file.path), text: redact(file.text) })),
      };
    } catch (error) {
      stopIfInterrupted(team);
      if (!(error instanceof ModelBusyError)) throw error;
      if (error instanceof RequestAdjustedError) continue;
      if (++failures === ATTEMPTS)
        throw error instanceof ModelThrottledError ? error : new ModelReplyError(error.message, { cause: error });
      await team.clock.sleep(FIRST_BACK_OFF_MS * 4 ** (failures - 1) * (0.5 + Math.random()));
    }
  }
}

/** The settings that can make a call fail. A stored failure no longer holds once they have changed. */
export function callLimits(model: Model, settings: Settings): string {
  return model.hasTools ? `up to ${settings.commandSeconds} s` : `up to ${replyLimit(model, settings)} tokens`;
}

/** Where a failed call is remembered until: it is made again by the next sweep, unless it is bound to fail the same way. */
export function errorScope(model: Model, settings: Settings, budget: string): string {
  const limits = callLimits(model, settings);
  return model.deterministic ? limits : `${budget}, ${limits}`;
}

function replyLimit(model: Model, { maxTokens }: Settings): number {
  return Math.min(maxTokens, model.maxTokens ?? maxTokens);
}

function isCutOff(incomplete: string | null): boolean {
  return incomplete === "max_tokens" || incomplete === "length";
}

async function payFor(
  team: Team,
  budget: string,
  model: Model,
  request: ModelRequest,
  leastReply = Math.min(request.maxTokens, LEAST_REPLY_TOKENS),
): Promise<ModelReply> {
  const profile = await getProfile(team.records);
  await refuseIfHalted(team.records, profile, budget);
  const text = request.system + request.user;
  // No tokeniser makes more than one token of a byte.
  const prompt = Buffer.byteLength(text) + WRAPPING_TOKENS;
  const maxTokens = await reserve(team, profile, budget, { prompt, leastReply, mostReply: request.maxTokens });
  let tokens = 0;
  try {
    const reply = await model.complete({ ...request, maxTokens });
    // Some servers report no usage, and a budget must still run out.
    tokens = reply.tokens || estimateTokens(text + reply.text);
    if (maxTokens === request.maxTokens || !isCutOff(reply.incomplete)) return reply;
  } finally {
    await settleCost(team, profile, budget, prompt + maxTokens, tokens);
  }
  // The budget cut this reply off, so it is no failure of the model's. Asking for the full limit says which budget.
  return payFor(team, budget, model, request, request.maxTokens);
}
