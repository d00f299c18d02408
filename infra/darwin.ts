import { Annotations, RemovalPolicy, Tags, Token } from "aws-cdk-lib";
import type { IHttpApi } from "aws-cdk-lib/aws-apigatewayv2";
import type { ITable } from "aws-cdk-lib/aws-dynamodb";
import type { IEventBus } from "aws-cdk-lib/aws-events";
import { ManagedPolicy, PermissionsBoundary } from "aws-cdk-lib/aws-iam";
import { type ILogGroup, LogGroup } from "aws-cdk-lib/aws-logs";
import type { IBucket } from "aws-cdk-lib/aws-s3";
import type { ISecret } from "aws-cdk-lib/aws-secretsmanager";
import type { ITopic } from "aws-cdk-lib/aws-sns";
import { Construct } from "constructs";
import { Alerts } from "./alerts.js";
import { Api } from "./api.js";
import { addDashboard } from "./dashboard.js";
import { DomainEvents } from "./domain-events.js";
import { modelAccess } from "./model-access.js";
import type { DarwinProps } from "./props.js";
import { addRedrive } from "./redrive.js";
import { Research } from "./research.js";
import { ScheduledJobs } from "./scheduled-jobs.js";
import { checkSettings } from "./settings.js";
import { Storage } from "./storage.js";
import { Tasks } from "./tasks.js";
import { Trials } from "./trials.js";

/** Darwin's loop, running by itself for every team. */
export class Darwin extends Construct {
  /** The address for `darwin login`. */
  readonly url: string;
  /** To map a domain of your own to. Its stage is `$default`. */
  readonly api: IHttpApi;
  /** Carries the domain events, with the source `darwin`. */
  readonly bus: IEventBus;
  /** Gets every alarm, and a notice of the team and skill behind each regression. */
  readonly alarmTopic: ITopic;
  /** The teams' data, for a backup plan. What is inside them is not a public interface. */
  readonly table: ITable;
  readonly bucket: IBucket;
  /** Encrypts the teams' webhook secrets, which can't be read without it. */
  readonly secret: ISecret;
  /** Every function's log. */
  readonly logGroup: ILogGroup;

  constructor(scope: Construct, id: string, props: DarwinProps) {
    super(scope, id);
    const settings = checkSettings(props);
    const logs = new LogGroup(this, "Logs", {
      retention: settings.logRetentionDays,
      removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    });
    const alerts = new Alerts(this, "Alerts", settings);
    const storage = new Storage(this, "Storage", settings);
    const deployment = { settings, logs, alerts, storage, models: modelAccess(settings) };
    const events = new DomainEvents(this, "Events", deployment);
    const trials = new Trials(this, "Trials", deployment, events);
    const research = new Research(this, "Research", deployment, events);
    const parts = { ...deployment, events, trials, research };
    const tasks = new Tasks(this, "Tasks", parts);
    const jobs = new ScheduledJobs(this, "Jobs", parts, tasks);
    const api = new Api(this, "Api", parts, tasks);
    const workers = [...jobs.workers, ...tasks.workers, trials.listener, events.notices];
    addRedrive(this, deployment, workers);
    addDashboard(this, parts, api.http, workers);

    if (settings.permissionsBoundary) this.boundRoles(settings.permissionsBoundary);
    for (const [name, value] of Object.entries(settings.tags)) Tags.of(this).add(name, value);
    if (!settings.alarmEmail) {
      Annotations.of(this).addInfoV2(
        "darwin:noAlarmEmail",
        "No alarmEmail is set. Subscribe something to the alarm topic.",
      );
    }

    this.url = api.http.apiEndpoint;
    this.api = api.http;
    this.secret = storage.secret;
    this.bus = events.bus;
    this.alarmTopic = alerts.topic;
    this.table = storage.table;
    this.bucket = storage.bucket;
    this.logGroup = logs;
  }

  private boundRoles(policy: string): void {
    PermissionsBoundary.of(this).apply(
      policy.startsWith("arn:") || Token.isUnresolved(policy)
        ? ManagedPolicy.fromManagedPolicyArn(this, "Boundary", policy)
        : ManagedPolicy.fromManagedPolicyName(this, "Boundary", policy),
    );
  }
}
