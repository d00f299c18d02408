/** The model that Darwin suggests for each provider. A test holds cdk.json and the manual to these. */
export const CURRENT_MODELS = {
  anthropic: "anthropic:claude-sonnet-5-6",
  bedrock: "bedrock:global.anthropic.claude-sonnet-5-5",
  openai: "openai:gpt-6.2-sol",
} as const;
