import type { ILogGroup } from "aws-cdk-lib/aws-logs";
import type { Alerts } from "./alerts.js";
import type { DomainEvents } from "./domain-events.js";
import type { modelAccess } from "./model-access.js";
import type { Research } from "./research.js";
import type { Settings } from "./settings.js";
import type { Storage } from "./storage.js";
import type { Trials } from "./trials.js";

/** What every part of the stack shares. */
export interface Deployment {
  settings: Settings;
  /** One group for all functions, so that one query follows a team or a trial through them. */
  logs: ILogGroup;
  alerts: Alerts;
  storage: Storage;
  models: ReturnType<typeof modelAccess>;
}

/** The deployment with its bus and workflows, for the parts that start work. */
export interface Parts extends Deployment {
  events: DomainEvents;
  trials: Trials;
  research: Research;
}
