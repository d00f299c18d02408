import { Stack } from "aws-cdk-lib";
import { bedrockTarget } from "./bedrock-target.js";
import type { Access, DarwinFunction } from "./darwin-function.js";
import type { Settings } from "./settings.js";

const INVOKE = ["bedrock:InvokeModel", "bedrock:InvokeModelWithResponseStream"];

/** What a function may know of the models and of web search, and what it may do with them. */
export function modelAccess(settings: Settings): Record<"name" | "call" | "nameSearch" | "search", Access> {
  const { model, editorModel = model, judgeModel = editorModel, teamModels, openAiBaseUrl } = settings;
  const { webSearch = "", modelKeysSecretArn } = settings;
  // A team may choose any of the deployment's models for any role.
  const models = [...new Set([model, editorModel, judgeModel, ...teamModels])];
  const readKeys: Access = (fn) => {
    fn.tell("DARWIN_MODEL_KEYS", modelKeysSecretArn ?? "");
    if (modelKeysSecretArn) fn.allow(["secretsmanager:GetSecretValue"], [modelKeysSecretArn]);
  };
  /** For a function that plans trials or reads cached replies, and calls no model. */
  const name: Access = (fn) => {
    fn.tell("DARWIN_MODEL", model);
    fn.tell("DARWIN_EDITOR_MODEL", editorModel);
    fn.tell("DARWIN_JUDGE_MODEL", judgeModel);
    fn.tell("DARWIN_TEAM_MODELS", teamModels.join(","));
    if (openAiBaseUrl) fn.tell("OPENAI_BASE_URL", openAiBaseUrl);
  };
  const call: Access = (fn) => {
    name(fn);
    for (const each of models) allowBedrock(fn, each);
    if (models.some((each) => /^(?:anthropic|openai):/.test(each))) readKeys(fn);
  };
  /** For a function that only has to know whether the web can be searched. */
  const nameSearch: Access = (fn) => fn.tell("DARWIN_SEARCH", webSearch);
  const search: Access = (fn) => {
    nameSearch(fn);
    if (webSearch === "brave") readKeys(fn);
  };
  return { name, call, nameSearch, search };
}

/** An inference profile takes leave on both itself and the models behind it. */
function allowBedrock(fn: DarwinFunction, model: string): void {
  const target = bedrockTarget(model);
  if (target === undefined) return;
  const stack = Stack.of(fn);
  const { resource, routesTo } = target;
  const arn = resource.startsWith("arn:")
    ? resource
    : stack.formatArn({ service: "bedrock", account: routesTo ? undefined : "", resource });
  fn.allow(INVOKE, [arn]);
  if (routesTo === undefined) return;
  const anywhere = stack.formatArn({
    service: "bedrock",
    region: "*",
    account: "",
    resource: `foundation-model/${routesTo}`,
  });
  fn.allow(INVOKE, [anywhere], { StringEquals: { "bedrock:InferenceProfileArn": arn } });
  fn.explainWildcard(
    "It reaches every team's objects, and the inference profile's model in whichever region serves it.",
  );
}
