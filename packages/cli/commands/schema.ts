import { Argument, type Command } from "commander";
import { checklistSchema, settingsSchema } from "#core/formats";
import type { Session } from "../session/session.js";

const SCHEMAS = { settings: settingsSchema, checklist: checklistSchema };

export function addSchemaCommand(program: Command, session: Session): void {
  program
    .command("schema")
    .description("print the JSON Schema with which an editor completes and checks darwin.yaml or checklist.json")
    .addArgument(new Argument("<name>", "which one").choices(Object.keys(SCHEMAS)))
    .action((name: keyof typeof SCHEMAS) =>
      session.print(SCHEMAS[name](), (schema) => [JSON.stringify(schema, null, 2)]),
    );
}
