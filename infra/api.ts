import { Duration, RemovalPolicy, Validations } from "aws-cdk-lib";
import { AccessLogFormat } from "aws-cdk-lib/aws-apigateway";
import { HttpApi, HttpMethod, HttpStage, LogGroupLogDestination } from "aws-cdk-lib/aws-apigatewayv2";
import { HttpLambdaIntegration } from "aws-cdk-lib/aws-apigatewayv2-integrations";
import { MathExpression } from "aws-cdk-lib/aws-cloudwatch";
import { LogGroup } from "aws-cdk-lib/aws-logs";
import { Construct } from "constructs";
import { TEAM_PATH } from "#api/http/route";
import { WEBHOOK_ROUTES } from "#api/webhooks/routes";
import { operatorFunctionName } from "#aws/names";
import { DarwinFunction } from "./darwin-function.js";
import type { Parts } from "./deployment.js";
import type { Tasks } from "./tasks.js";

/** API Gateway waits for 30. */
const REQUEST_SECONDS = 29;
/** For all teams together. It bounds what callers with no key can cost. Many regions allow a burst of only 1,250. */
const THROTTLE = { rateLimit: 1000, burstLimit: 1000 };
const FAILING_PERCENT = 2;
/** So that one failure in a quiet hour wakes nobody. */
const FEWEST_FAILURES = 3;

/** The HTTP API for teams, and the function that an operator invokes. */
export class Api extends Construct {
  readonly http: HttpApi;

  constructor(scope: Construct, id: string, parts: Parts, tasks: Tasks) {
    super(scope, id);
    const { settings, alerts, storage, models, events, trials, research } = parts;
    const shared = [storage.readSecret, tasks.queueErasures];
    const { lambda } = new DarwinFunction(this, "Requests", parts, {
      entry: "api",
      description: "Answers the HTTP API.",
      timeout: Duration.seconds(REQUEST_SECONDS),
      access: [
        ...shared,
        storage.allRecords,
        storage.allBlobs,
        events.publish,
        trials.start,
        research.start,
        models.nameSearch,
        tasks.queueRuns,
        models.call,
      ],
    });
    // A smaller bundle starts sooner, and Slack waits only three seconds. An OTLP exporter waits ten and retries.
    const intake = new DarwinFunction(this, "IncomingWebhooks", parts, {
      entry: "incoming-webhook",
      description: "Stores the corrections that webhooks bring.",
      timeout: Duration.seconds(REQUEST_SECONDS),
      access: [
        storage.readSecret,
        storage.allRecords,
        storage.readBlobs,
        events.publish,
        trials.start,
        tasks.queueRuns,
      ],
    });
    new DarwinFunction(this, "Operator", parts, {
      entry: "operator",
      functionName: operatorFunctionName(settings.name),
      description: "Creates, lists, limits and deletes teams.",
      timeout: Duration.minutes(2),
      access: [...shared, storage.records("get", "list", "put"), storage.readBlobs],
    });

    this.http = new HttpApi(this, "Http", {
      apiName: settings.name,
      createDefaultStage: false,
      defaultIntegration: new HttpLambdaIntegration("Requests", lambda),
    });
    const integration = new HttpLambdaIntegration("IncomingWebhooks", intake.lambda);
    for (const { path } of Object.values(WEBHOOK_ROUTES))
      this.http.addRoutes({ path: TEAM_PATH + path, methods: [HttpMethod.POST], integration });
    Validations.of(this.http).acknowledge({
      id: "AwsSolutions-APIG4",
      reason: "The app checks each key and signature itself, so that it does the same on one machine.",
    });
    const accessLog = new LogGroup(this, "AccessLog", {
      retention: settings.logRetentionDays,
      removalPolicy: RemovalPolicy.DESTROY,
    });
    const fields = [
      "requestId",
      "requestTime",
      "httpMethod",
      "path",
      "status",
      "responseLatency",
      "integrationErrorMessage",
    ];
    const format = AccessLogFormat.custom(
      JSON.stringify(Object.fromEntries(fields.map((name) => [name, `$context.${name}`]))),
    );
    new HttpStage(this, "Stage", {
      httpApi: this.http,
      autoDeploy: true,
      throttle: THROTTLE,
      accessLogSettings: { destination: new LogGroupLogDestination(accessLog), format },
    });

    alerts.whileAbove(this, "ApiFailing", {
      entry: "The API is failing",
      summary: `Over ${FAILING_PERCENT}% of the API's answers in five minutes were 5xx.`,
      metric: new MathExpression({
        label: "5xx, in percent",
        expression: `IF(failed >= ${FEWEST_FAILURES}, 100 * failed / requests, 0)`,
        usingMetrics: {
          failed: this.http.metricServerError({ statistic: "Sum" }),
          requests: this.http.metricCount({ statistic: "SampleCount" }),
        },
      }),
      threshold: FAILING_PERCENT,
    });
  }
}
