// The app that cdk.json runs: one stack, with the settings under "darwin" in its context.
import { App, CfnOutput, Stack } from "aws-cdk-lib";
import { InputError } from "#core/base";
import { parseJson } from "#core/text";
import { Darwin } from "./darwin.js";
import { checkSettings } from "./settings.js";

try {
  const app = new App();
  // From the command line, a context value is text.
  const given: unknown = app.node.tryGetContext("darwin");
  const settings = checkSettings(typeof given === "string" ? parseJson(given) : given);
  const stack = new Stack(app, settings.name, { description: "Darwin: turns corrections into tested skill edits." });
  const darwin = new Darwin(stack, "Darwin", settings);
  const outputs = {
    Url: darwin.url,
    Secret: darwin.secret.secretArn,
    Table: darwin.table.tableName,
    Bucket: darwin.bucket.bucketName,
    Bus: darwin.bus.eventBusName,
    AlarmTopic: darwin.alarmTopic.topicArn,
    LogGroup: darwin.logGroup.logGroupName,
  };
  for (const [name, value] of Object.entries(outputs)) new CfnOutput(stack, name, { value });
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  console.error(`${error.message}\nThey are under "darwin" in the context of cdk.json.`);
  process.exit(2);
}
