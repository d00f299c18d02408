import type { Route } from "../http/route.js";
import { OTLP_ROUTES } from "../otlp/routes.js";
import { WEBHOOK_ROUTES } from "../webhooks/routes.js";
import * as backups from "./backups.js";
import * as credentials from "./credentials.js";
import * as decisions from "./decisions.js";
import { redraft } from "./drafts.js";
import * as editing from "./editing.js";
import * as feedback from "./feedback.js";
import * as fitness from "./fitness.js";
import * as guards from "./guards.js";
import * as inbox from "./inbox.js";
import * as memory from "./memory.js";
import { listEvidence, listMistakes } from "./mistakes.js";
import * as prompts from "./prompts.js";
import * as research from "./research.js";
import * as runs from "./runs.js";
import * as skills from "./skills.js";
import * as team from "./team.js";
import * as traces from "./traces.js";
import * as workspace from "./workspace.js";

/** Each name is the route's operationId, and so is public. */
export const ROUTES = {
  ...team,
  ...credentials,
  listMistakes,
  listEvidence,
  ...memory,
  ...skills,
  ...editing,
  ...traces,
  ...feedback,
  ...prompts,
  ...workspace,
  ...runs,
  ...research,
  ...decisions,
  ...inbox,
  redraft,
  ...guards,
  ...fitness,
  ...backups,
  ...OTLP_ROUTES,
  ...WEBHOOK_ROUTES,
} satisfies Record<string, Route>;
