// Writes docs/reference and schemas/ from the code. Usage: npm run docs
import { execSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { checklistSchema, settingsSchema } from "#core/formats";
import { referencePages } from "./reference/pages.js";

for (const [path, text] of referencePages()) writeFileSync(path, text);
for (const [name, schema] of Object.entries({ checklist: checklistSchema(), settings: settingsSchema() }))
  writeFileSync(`schemas/${name}.schema.json`, JSON.stringify(schema, null, 2));
execSync("biome format --write schemas", { stdio: "inherit" });
