import { IncompleteReplyError, ModelBusyError, ModelReplyError, ModelThrottledError } from "../errors.js";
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
const ATTEMPTS = 3;
const FIRST_BACK_OFF_MS = 500;

/** The one way to a model: redacted both ways, counted before each call, and retried while it is busy. */
export async function askModel(
  team: Team,
  budget: string,
  model: Model,
  { maxTokens, commandSeconds: seconds }: Settings,
  { system, user, project, withoutTools }: Pick<ModelRequest, "system" | "user" | "project" | "withoutTools">,
): Promise<Work> {
  const redacted = {
    system: redact(system),
    user: redact(user),
    project,
    withoutTools,
    maxTokens,
    seconds,
    signal: team.signal,
  };
  for (let attempt = 1; ; attempt++) {
    stopIfInterrupted(team);
    await model.ready();
    try {
      const { text, incomplete, files = [] } = await payFor(team, budget, model, redacted);
      if (incomplete === "max_tokens" || incomplete === "length")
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
      if (attempt === ATTEMPTS)
        throw error instanceof ModelThrottledError ? error : new ModelReplyError(error.message, { cause: error });
      await team.clock.sleep(FIRST_BACK_OFF_MS * 4 ** (attempt - 1) * (0.5 + Math.random()));
    }
  }
}

/** Where a failed call is remembered until: it is made again by the next sweep, unless it is bound to fail the same way. */
export function errorScope(model: Model, maxTokens: number, budget: string): string {
  return model.deterministic ? `up to ${maxTokens} tokens` : budget;
}

async function payFor(team: Team, budget: string, model: Model, request: ModelRequest): Promise<ModelReply> {
  const profile = await getProfile(team.records);
  await refuseIfHalted(team.records, profile, budget);
  const prompt = request.system + request.user;
  // No tokeniser makes more than one token of a byte.
  const most = Buffer.byteLength(prompt) + WRAPPING_TOKENS + request.maxTokens;
  await reserve(team, profile, budget, most);
  let tokens = 0;
  try {
    const reply = await model.complete(request);
    // Some servers report no usage, and a budget must still run out.
    tokens = reply.tokens || estimateTokens(prompt + reply.text);
    return reply;
  } finally {
    await settleCost(team, profile, budget, most, tokens);
  }
}
