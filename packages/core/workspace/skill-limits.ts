import { bareLines, estimateTokens } from "#core/text";

// The Agent Skills specification's limits.
export const MAX_NAME_LENGTH = 64;
export const MAX_DESCRIPTION_LENGTH = 1024;
const MAX_LINES = 500;
const MAX_TOKENS = 5000;

/** The limit that an edit takes a skill past, as words that follow "It". Tokens are a guess, so only crossing counts. */
export function limitPassedBy(before: string, after: string): string | undefined {
  const lines = bareLines(after).length;
  if (lines > Math.max(MAX_LINES, bareLines(before).length))
    return `takes the skill to ${lines} lines, past the Agent Skills limit of ${MAX_LINES}`;
  return estimateTokens(before) <= MAX_TOKENS && estimateTokens(after) > MAX_TOKENS
    ? `takes the skill past the Agent Skills limit of about ${MAX_TOKENS} tokens`
    : undefined;
}
