import { Duration, Stack } from "aws-cdk-lib";
import type { IHttpApi } from "aws-cdk-lib/aws-apigatewayv2";
import {
  AlarmStatusWidget,
  AlarmStatusWidgetSortBy,
  Dashboard,
  GraphWidget,
  type IMetric,
  LogQueryWidget,
} from "aws-cdk-lib/aws-cloudwatch";
import type { Construct } from "constructs";
import type { Metric } from "#core/base";
import type { Parts } from "./deployment.js";
import type { Worker } from "./worker.js";

const FULL_WIDTH = 24;

export function addDashboard(scope: Construct, parts: Parts, api: IHttpApi, workers: readonly Worker[]): Dashboard {
  const { settings, alerts, logs, trials, research } = parts;
  const period = Duration.hours(1);
  const graph = (title: string, left: IMetric[]): GraphWidget =>
    new GraphWidget({ title, left, width: FULL_WIDTH / 3 });
  const counts = (...names: Metric[]): IMetric[] => names.map((name) => alerts.count(name, period));
  const search = (title: string, queryLines: string[]): LogQueryWidget =>
    new LogQueryWidget({
      title,
      logGroupNames: [logs.logGroupName],
      queryLines: [...queryLines, "sort @timestamp desc", "limit 50"],
      width: FULL_WIDTH / 2,
    });
  return new Dashboard(scope, "Dashboard", {
    // Dashboards of all regions share one list of names.
    dashboardName: `${settings.name}-${Stack.of(scope).region}`,
    defaultInterval: Duration.days(7),
    widgets: [
      [
        new AlarmStatusWidget({
          title: "Alarms",
          alarms: alerts.alarms,
          sortBy: AlarmStatusWidgetSortBy.STATE_UPDATED_TIMESTAMP,
          width: FULL_WIDTH,
          height: 5,
        }),
      ],
      [
        graph("Edits", counts("Promotions", "AutoReverts", "FailedReverts", "FailedTrials")),
        graph("Real outputs", counts("FailedOutputs", "ScoreFalls", "FitnessRegressions")),
        graph("Schedule", counts("Ticks", "Jobs", "BlockedJobs")),
      ],
      [
        graph(
          "Executions",
          [trials, research].flatMap(({ node, machine }) => [
            machine.metricSucceeded({ label: `${node.id} succeeded`, period }),
            machine.metricFailed({ label: `${node.id} failed`, period }),
          ]),
        ),
        graph(
          "Oldest message, in seconds",
          workers.map(({ node, queue }) => queue.metricApproximateAgeOfOldestMessage({ label: node.id, period })),
        ),
        graph(
          "Function errors",
          workers.map(({ node, function: fn }) => fn.lambda.metricErrors({ label: node.id, period })),
        ),
      ],
      [
        graph("API requests", [api.metricCount({ period }), api.metricClientError({ period, statistic: "Sum" })]),
        graph("API failures", [api.metricServerError({ period, statistic: "Sum" })]),
        graph("API latency, p99", [api.metricLatency({ period, statistic: "p99" })]),
      ],
      [
        search("What happened to skills", [
          "fields @timestamp, team, skill, type, trial, reason",
          "filter ispresent(type) and ispresent(skill)",
        ]),
        search("Warnings and errors", [
          "fields @timestamp, team, function_name, message, error.message",
          'filter level in ["WARN", "ERROR"]',
        ]),
      ],
    ],
  });
}
