import { stringify } from "yaml";
import { z } from "zod";
import { contentId } from "#core/base";
import { MASK, variablesIn } from "#core/text";
import type { Conversation } from "#core/traces/otlp";
import { MAX_NAME_LENGTH } from "#core/workspace";
import { inferTemplate } from "./infer.js";
import { groupByLikeness, grouped } from "./likeness.js";
import { isRecognisable } from "./matcher.js";

/** More of them would seldom change a template. */
const MAX_SAMPLES = 20;
const MASKS = new RegExp(`${MASK.source}|\\[REDACTED\\]`, "g");
/** Joiners are left out, since emoji and several scripts need them. */
const INVISIBLE = /(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}]/u;

export const SkillName = z
  .string()
  .max(MAX_NAME_LENGTH)
  .regex(/^[a-z\d]+(?:-[a-z\d]+)*$/, "must be lower-case letters and digits, with single hyphens between");

export const UnknownPrompt = z.object({
  id: z.string().describe("It names this exact text, so what is adopted is what was shown."),
  name: z.string().describe("What the skill is called, unless another name is given."),
  service: z.string().nullable(),
  agent: z.string().nullable(),
  sessions: z.int(),
  text: z.string().describe("What those sessions' system prompts have in common, with {{variables}} for the rest."),
  variables: z.array(z.string()),
  warnings: z.array(z.string()),
});
export type UnknownPrompt = z.infer<typeof UnknownPrompt>;

/** The little of a trace that says which prompt it used. */
export type PromptUse = Pick<Conversation, "system" | "agent" | "stated"> & { service: string | null; session: string };

export function promptUseIn({ system, agent, stated, trace, sessionKey, messages }: Conversation): PromptUse {
  // Where the application names no sessions, the turns of one chat are known by how it began.
  const session =
    sessionKey ??
    contentId(
      "s",
      messages.find(({ role }) => role === "user"),
    );
  return { system, agent, stated, service: trace.client, session };
}

/** The prompts that several sessions have used. */
export function promptsIn(uses: readonly PromptUse[]): UnknownPrompt[] {
  return grouped(uses, (a, b) => a.service === b.service && a.agent === b.agent && a.stated.skill === b.stated.skill)
    .flatMap((ofSource) => {
      const [{ service, agent, stated }] = ofSource;
      const name = nameFrom([stated.skill, agent, service]);
      return groupByLikeness(ofSource).map((sessions) => {
        const text = inferTemplate(
          sessions.slice(0, MAX_SAMPLES).map(({ system, stated }) => ({ system, variables: stated.variables })),
        );
        const id = contentId("s", service, agent, name, text);
        const [variables, warnings] = [variablesIn(text), warningsFor(text)];
        return { id, name, service, agent, sessions: sessions.length, text, variables, warnings };
      });
    })
    .filter(({ id, text }, at, all) => isRecognisable(text) && all.findIndex((each) => each.id === id) === at);
}

function nameFrom(sources: readonly (string | null)[]): string {
  const names = sources.map((source) =>
    (source ?? "")
      .slice(0, MAX_NAME_LENGTH)
      .replace(/([a-z])([A-Z])/g, "$1-$2")
      .toLowerCase()
      .split(/[^a-z\d]+/)
      .filter(Boolean)
      .join("-"),
  );
  return names.find((name) => SkillName.safeParse(name).success) ?? "assistant";
}

function warningsFor(text: string): string[] {
  const masks = [...new Set(text.match(MASKS))].join(" and ");
  return [
    masks && `Traces are masked, so the text has ${masks}. In the skill, put back what stood there, or a {{variable}}.`,
    variablesIn(text).length === 0 &&
      "Nothing varies between these sessions. If they are all one customer's, the text may have that customer's details.",
    INVISIBLE.test(text) && "The text has invisible characters, which a model reads and you can't see.",
  ].filter((warning): warning is string => Boolean(warning));
}

/** The description has none of a trace's words, since an agent's key could have chosen them. */
export function skillFrom(name: string, text: string): string {
  const description = `The system prompt of the application "${name}", which fills in its variables.`;
  return `---\n${stringify({ name, description }, { lineWidth: 0 })}---\n\n${text}\n`;
}
