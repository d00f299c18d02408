// A `command:` model for a reflector that has no API: writes the prompt to FOLDER/NAME.prompt, and prints FOLDER/NAME.answer
// once that appears. Whoever answers must put the file there whole, by renaming it.
// Usage: node ask-by-file.js FOLDER < prompt
// The manual's figures used --reflector "command:node $PWD/bench/gepa/ask-by-file.js $HOME/prompts/\$BENCH_RUN", with one
// fresh session of the model for each task and arm.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error("Name the folder for the prompts and their answers.");
  process.exit(2);
}
const prompt = (await text(process.stdin)).trimStart();
const path = join(folder, createHash("sha256").update(prompt).digest("hex").slice(0, 12));
mkdirSync(folder, { recursive: true });
writeFileSync(`${path}.partial`, prompt);
renameSync(`${path}.partial`, `${path}.prompt`);
while (!existsSync(`${path}.answer`)) await setTimeout(500);
process.stdout.write(readFileSync(`${path}.answer`));
