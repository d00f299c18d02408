import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Command } from "commander";
import { describeProblems } from "#core/base";
import { SETTINGS_PATH } from "#core/formats";
import { Workspace } from "#core/workspace";
import { clockFrom } from "#local/settings/environment";
import { CURRENT_MODELS } from "#models/current";
import { copyExample } from "../init/example.js";
import { appendLines, findInstructions, type Instructions } from "../init/instructions.js";
import { survey } from "../init/survey.js";
import { askInTerminal } from "../session/ask.js";
import type { Session } from "../session/session.js";
import { type Adopted, foundView, initView, nextView, offerView } from "../views/init.js";
import { paragraphs } from "../views/layout.js";

const STARTER_SETTINGS = `# Darwin's settings. Each is optional.

# The model that your agents run skills with. DARWIN_MODEL overrides it.
${Object.values(CURRENT_MODELS)
  .map((name) => `# model: ${name}`)
  .join("\n")}

# An edit is reverted after this many errors within this many days.
# revertAfterErrors: 3
# watchDays: 7
`;

export function addInitCommand(program: Command, session: Session): void {
  program
    .command("init")
    .description("start or adopt a workspace, changing nothing that is already there")
    .option("--example", "fill it with example skills, checks, outputs and corrections")
    .option("--protocol", "add the rules for logging and reading corrections to AGENTS.md or CLAUDE.md")
    .option("--no-protocol", "only show those rules, and don't ask")
    .action(async ({ example, protocol }: { example?: boolean; protocol?: boolean }) => {
      const { folder } = session;
      await mkdir(folder, { recursive: true }).catch(() => {});
      const created = existsSync(folder) && example ? await copyExample(folder, clockFrom(session.io.env).now()) : [];
      const adopted = await adopt(session, created, protocol === true);
      if (protocol) {
        const result = await addProtocol(adopted, async () => true);
        session.failIf(result.instructions.every((file) => file.protocol === "left alone"));
        session.print(result, initView);
      } else if (protocol === undefined && session.isInteractive) await askAbout(session, adopted);
      else session.print(adopted, initView);
    });
}

function adopt(session: Session, created: string[], needsSettings: boolean): Promise<Adopted> {
  return session.inWorkspace(async (team, root) => {
    // Broken settings may name another log than the one that the rules would.
    const workspace = await (needsSettings ? Workspace.currentWithSettings(team) : Workspace.current(team));
    if (!existsSync(join(root, SETTINGS_PATH))) {
      await writeFile(join(root, SETTINGS_PATH), STARTER_SETTINGS, { flag: "wx" });
      created.push(SETTINGS_PATH);
    }
    const found = await survey(workspace, root);
    for (const { path, warnings } of found.logs)
      if (warnings.length > 0) team.progress.warn(describeProblems(path, warnings));
    const logs = { errors: workspace.logPath("errors"), learnings: workspace.logPath("learnings") };
    const instructions = await findInstructions(root, logs);
    return { workspace: root, created, ...found, instructions };
  });
}

async function askAbout(session: Session, adopted: Adopted): Promise<void> {
  session.print(adopted, (shown, paint) => [...paragraphs(foundView(shown, paint), offerView(shown, paint)), ""]);
  const result = await addProtocol(adopted, async (path) =>
    /^y(?:es)?$/i.test(await askInTerminal(session.io, `Add them to ${path}? [y]es or [n]o: `)),
  );
  session.print(result, (shown, paint) =>
    paragraphs(
      shown.instructions.flatMap(({ path, protocol }) => (protocol === "added" ? `Added to ${path}.` : [])),
      nextView(shown, paint),
    ),
  );
}

async function addProtocol(adopted: Adopted, isWanted: (path: string) => Promise<boolean>): Promise<Adopted> {
  const [created, instructions]: [string[], Instructions[]] = [[...adopted.created], []];
  for (const file of adopted.instructions) {
    if (file.protocol === "offered" && (await isWanted(file.path))) {
      await appendLines(adopted.workspace, file.path, file.lines);
      if (file.isNew) created.push(file.path);
      instructions.push({ ...file, protocol: "added" });
    } else instructions.push(file);
  }
  return { ...adopted, created, instructions };
}
