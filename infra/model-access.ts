import { Stack } from "aws-cdk-lib";
import { bedrockTarget } from "./bedrock-target.js";
import type { Access, DarwinFunction } from "./darwin-function.js";
import type { Settings } from "./settings.js";

const INVOKE = ["bedrock:InvokeModel", "bedrock:InvokeModelWithResponseStream"];

/** For a function that plans trials or reads cached replies, and calls no model. */
export function nameModels({
  model,
  editorModel = model,
  judgeModel = editorModel,
  teamModels,
  openAiBaseUrl,
}: Settings): Access {
  return (fn) => {
    fn.tell("DARWIN_MODEL", model);
    fn.tell("DARWIN_EDITOR_MODEL", editorModel);
    fn.tell("DARWIN_JUDGE_MODEL", judgeModel);
    fn.tell("DARWIN_TEAM_MODELS", teamModels.join(","));
    if (openAiBaseUrl) fn.tell("OPENAI_BASE_URL", openAiBaseUrl);
  };
}

/** A team may choose any of the deployment's models for any role. */
export function callModels({
  model,
  editorModel = model,
  judgeModel = editorModel,
  teamModels,
  modelKeysSecretArn,
}: Settings): Access {
  const models = [...new Set([model, editorModel, judgeModel, ...teamModels])];
  return (fn) => {
    for (const name of models) allowBedrock(fn, name);
    if (models.some((name) => /^(?:anthropic|openai):/.test(name))) readKeys(fn, modelKeysSecretArn);
  };
}

export function readKeys(fn: DarwinFunction, secretArn: string | undefined): void {
  fn.tell("DARWIN_MODEL_KEYS", secretArn ?? "");
  if (secretArn) fn.allow(["secretsmanager:GetSecretValue"], [secretArn]);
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
