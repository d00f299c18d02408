import type { z } from "zod";
import { DarwinError, IncompleteReplyError, ModelReplyError } from "../errors.js";
import { sha256 } from "../hash.js";
import { type Answer, answers, askTwice, type Fault, LONGEST_ANSWER } from "../llm/ask-for.js";
import { askModel, callLimits } from "../llm/model-calls.js";
import type { Model } from "../ports.js";
import { storePaidFor } from "../store/persistently.js";
import type { Team } from "../teams/team.js";
import { withoutPrivate } from "../text/private.js";
import { redact } from "../text/redact.js";
import { shorten } from "../text/wording.js";
import type { Workspace } from "../workspace/workspace.js";
import { withoutAnswers } from "./materials.js";
import { inTime, type Slice } from "./slices.js";

const SHOWN_CHARACTERS = 1200;

/** The editor model. A trial's answers are stored, so work that was cut short replays them for nothing and goes on. */
export class EditorCalls {
  readonly model: Model;

  constructor(
    private readonly team: Team,
    private readonly scope: { trial: string; budget: string; skill: string; withoutTools?: boolean },
    private readonly workspace: Workspace,
    private readonly slice: Slice,
  ) {
    this.model = team.models.choose("editor", workspace.settings);
  }

  async ask(system: string, user: string): Promise<Answer> {
    const { team, model, scope, workspace } = this;
    const key = sha256(JSON.stringify([scope.trial, model.endpoint, model.name, system, user]));
    const known = await answers.get(team.records, key);
    const limits = callLimits(model, workspace.settings);
    if (known && ("text" in known.value || known.value.limits === limits)) return known.value;
    const call = async (): Promise<void> => {
      const { withoutTools } = scope;
      const project = model.hasTools && !withoutTools ? withoutAnswers(workspace) : undefined;
      const answer = await askModel(team, scope.budget, model, workspace.settings, {
        system,
        user,
        project,
        withoutTools,
      }).then(
        ({ reply }): Answer => (reply.length > LONGEST_ANSWER ? { fault: "it was too long" } : { text: reply }),
        (error: unknown): Answer => {
          if (!(error instanceof ModelReplyError)) throw error;
          if (error instanceof IncompleteReplyError || model.deterministic) return { fault: error.message };
          // A call that failed may work next time, so it is not stored as the editor's answer.
          throw new DarwinError(`The editor could not be asked: ${error.message}.`, { cause: error });
        },
      );
      await storePaidFor(team, answers.overwrite(key, "fault" in answer ? { ...answer, limits } : answer));
    };
    inTime(await this.slice.forEach(`${scope.skill}: asking the editor`, [key], 1, call));
    return this.ask(system, user);
  }

  /** Asks for one JSON object, and once more if `use` can do nothing with it. */
  askFor<Shape, Result extends object>(
    schema: z.ZodType<Shape>,
    system: string,
    user: string,
    use: (answer: Shape) => Result | Fault,
  ): Promise<Result | Fault> {
    return askTwice((message) => this.ask(system, message), schema, user, use);
  }
}

/** A user's text as a brief shows it. Redacting comes first, since a secret that is cut short may not be recognised. */
export function excerpt(text: string): string {
  return shorten(redact(withoutPrivate(text)), SHOWN_CHARACTERS);
}
