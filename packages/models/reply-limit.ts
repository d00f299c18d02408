import { messageOf, RequestAdjustedError } from "#core/base";
import type { Provider } from "./remote.js";

const TOO_MANY_TOKENS = /answered (?:400|402|413|422): .*(?:tokens|context|max_\w*len)|answered 429: .*too large/i;
/** Then the prompt and the reply share the room, and the numbers in the refusal are no limit on the reply. */
const SHARED_ROOM = /context|input|prompt/i;
/** Nearly every model allows a reply this long, so a refusal of it has another cause. */
const USUAL_LIMIT = 4096;
const SIMILAR_LENGTH = 0.75;

/** Lowers `maxTokens` for a model that refuses it. No provider has a way to ask for a model's limit beforehand. */
export function withOwnReplyLimit(provider: Provider): Provider {
  const learnt: { fromLength: number; limit: number }[] = [];
  return {
    ...provider,
    async complete(request) {
      const length = request.system.length + request.user.length + JSON.stringify(request.replay ?? "").length;
      const limits = learnt.filter(({ fromLength }) => fromLength <= length).map(({ limit }) => limit);
      const maxTokens = Math.min(request.maxTokens, ...limits);
      try {
        return await provider.complete({ ...request, maxTokens });
      } catch (error) {
        const refusal = TOO_MANY_TOKENS.test(messageOf(error)) && messageOf(error).slice(provider.name.length);
        if (!refusal) throw error;
        const isShared = SHARED_ROOM.test(refusal);
        const halved = maxTokens > USUAL_LIMIT ? Math.floor(maxTokens / 2) : undefined;
        const limit = (isShared ? undefined : limitNamedIn(refusal, maxTokens)) ?? halved;
        if (limit === undefined) throw error;
        // One long prompt must not shorten the replies to short ones.
        learnt.push({ fromLength: isShared ? length * SIMILAR_LENGTH : 0, limit });
        throw new RequestAdjustedError(`${provider.name} refused a limit of ${maxTokens} tokens`, { cause: error });
      }
    },
  };
}

function limitNamedIn(refusal: string, asked: number): number | undefined {
  const numbers = (refusal.match(/(?<![\w.-])[1-9]\d{3,}(?![\w-])/g) ?? []).map(Number);
  return numbers.filter((number) => number < asked).sort((a, b) => b - a)[0];
}
