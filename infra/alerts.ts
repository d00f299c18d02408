import { Duration, RemovalPolicy, Stack } from "aws-cdk-lib";
import {
  Alarm,
  type AlarmProps,
  ComparisonOperator,
  type IMetric,
  Metric,
  Stats,
  TreatMissingData,
} from "aws-cdk-lib/aws-cloudwatch";
import { SnsAction } from "aws-cdk-lib/aws-cloudwatch-actions";
import { PolicyStatement, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { Key } from "aws-cdk-lib/aws-kms";
import { Topic } from "aws-cdk-lib/aws-sns";
import { EmailSubscription } from "aws-cdk-lib/aws-sns-subscriptions";
import { Construct } from "constructs";
import { METRIC_DIMENSION, METRIC_NAMESPACE } from "#aws/names";
import { type RunbookEntry, runbookLink } from "#aws/runbook";
import type { Metric as MetricName } from "#core/base";
import type { Settings } from "./settings.js";

interface Concern {
  entry: RunbookEntry;
  summary: string;
  metric: IMetric;
}

/** The topic, and the only ways to make an alarm: none can be made without its runbook entry. */
export class Alerts extends Construct {
  readonly topic: Topic;
  readonly key: Key;
  readonly runbook: string;
  readonly alarms: Alarm[] = [];

  constructor(
    scope: Construct,
    id: string,
    private readonly settings: Settings,
  ) {
    super(scope, id);
    this.runbook = settings.runbookUrl ?? "docs/runbook.md";
    // CloudWatch can't publish under the key that AWS manages for SNS.
    this.key = new Key(this, "Key", { enableKeyRotation: true, removalPolicy: RemovalPolicy.DESTROY });
    this.topic = new Topic(this, "Topic", { masterKey: this.key, enforceSSL: true, displayName: "Darwin" });
    const principals = [new ServicePrincipal("cloudwatch.amazonaws.com")];
    this.key.addToResourcePolicy(
      new PolicyStatement({ principals, actions: ["kms:Decrypt", "kms:GenerateDataKey*"], resources: ["*"] }),
    );
    // A topic with a policy of its own loses the default one, which is what lets alarms in.
    this.topic.addToResourcePolicy(
      new PolicyStatement({
        principals,
        actions: ["sns:Publish"],
        resources: [this.topic.topicArn],
        conditions: { StringEquals: { "aws:SourceAccount": Stack.of(this).account } },
      }),
    );
    if (settings.alarmEmail) this.topic.addSubscription(new EmailSubscription(settings.alarmEmail));
  }

  /** One of the counts that the functions emit. */
  count(metricName: MetricName, period = Duration.minutes(5)): Metric {
    const dimensionsMap = { [METRIC_DIMENSION]: this.settings.name };
    return new Metric({ namespace: METRIC_NAMESPACE, metricName, dimensionsMap, statistic: Stats.SUM, period });
  }

  /** For something rare, which leaves gaps in its metric. */
  onAny(scope: Construct, name: string, concern: Concern): void {
    this.alarm(scope, name, concern, { threshold: 0 });
  }

  /** For a condition that lasts, and whose end is news too. */
  whileAbove(scope: Construct, name: string, { threshold, ...concern }: Concern & { threshold: number }): void {
    this.alarm(scope, name, concern, { threshold }).addOkAction(new SnsAction(this.topic));
  }

  /** For a heartbeat, where a gap is the fault. */
  whileSilent(scope: Construct, name: string, { periods, ...concern }: Concern & { periods: number }): void {
    this.alarm(scope, name, concern, {
      threshold: 1,
      evaluationPeriods: periods,
      comparisonOperator: ComparisonOperator.LESS_THAN_THRESHOLD,
      treatMissingData: TreatMissingData.BREACHING,
    }).addOkAction(new SnsAction(this.topic));
  }

  private alarm(
    scope: Construct,
    name: string,
    { entry, summary, metric }: Concern,
    rule: Partial<AlarmProps> & Pick<AlarmProps, "threshold">,
  ): Alarm {
    const alarm = new Alarm(scope, name, {
      alarmName: `${this.settings.name}-${name}`,
      alarmDescription: `${summary}\nRunbook: ${runbookLink(this.runbook, entry)}`,
      metric,
      evaluationPeriods: 1,
      comparisonOperator: ComparisonOperator.GREATER_THAN_THRESHOLD,
      treatMissingData: TreatMissingData.NOT_BREACHING,
      ...rule,
    });
    alarm.addAlarmAction(new SnsAction(this.topic));
    this.alarms.push(alarm);
    return alarm;
  }
}
