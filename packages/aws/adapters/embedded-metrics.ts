import { MetricUnit, Metrics as Powertools } from "@aws-lambda-powertools/metrics";
import type { Metrics } from "#core/base";
import { METRIC_NAMESPACE } from "../names.js";

/** CloudWatch's embedded format. Each count is logged at once, so a function that times out loses none. */
export function embeddedMetrics(deployment: string, team: string): Metrics {
  return {
    count(metric, detail) {
      const line = new Powertools({ namespace: METRIC_NAMESPACE, serviceName: deployment, singleMetric: true });
      for (const [key, value] of Object.entries({ ...detail, team })) line.addMetadata(key, value);
      line.addMetric(metric, MetricUnit.Count, 1);
    },
  };
}
