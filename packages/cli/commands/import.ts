import { join } from "node:path";
import type { Command } from "commander";
import { BoundaryError } from "#core/base";
import { isPrivate } from "#core/formats";
import { decode, decodeText, redact, refuseUndecoded } from "#core/text";
import { mergeChecks, readChecks, Workspace } from "#core/workspace";
import { readIfPresent, resolveLinks, writeAtomically } from "#local/files/files";
import { pathWithin } from "#local/files/walk";
import { filesBeside, readGivenFile } from "../session/find-file.js";
import type { Session } from "../session/session.js";
import { type Imported, importView } from "../views/import.js";

export function addImportCommand(program: Command, session: Session): void {
  program
    .command("import")
    .description("add the tests of a promptfoo config, or of an evals.json, to a skill's checklist and cases")
    .argument("<file>", "a promptfoo config or an evals.json")
    .requiredOption("--skill <name>", "the skill that they test")
    .action(async (file: string, { skill }: { skill: string }) =>
      session.print(await importFile(session, file, skill), importView),
    );
}

async function importFile(session: Session, file: string, name: string): Promise<Imported> {
  const { path, content } = await readGivenFile(session, file);
  refuseUndecoded(content, file);
  const text = decodeText(content, file);
  return session.inWorkspace(async (team, root) => {
    const workspace = await Workspace.current(team);
    const skill = workspace.skill(name);
    const checks = readChecks(text, file, filesBeside(path), await workspace.text(skill.path));
    // The files are written as the person's own edit: the store takes only approved drafts.
    const [checklist, evals] = [await open(root, skill.checklistPath), await open(root, skill.evalsPath)];
    const merged = mergeChecks(skill, { checklist: checklist.text, evals: evals.text }, checks);
    return {
      skill: skill.name,
      added: merged.added,
      written: [...(await checklist.save(merged.checklist)), ...(await evals.save(merged.evals))],
      leftOut: checks.leftOut.map(({ line, message }) => ({ line, message: redact(message) })),
    };
  });
}

interface OpenFile {
  text: string | undefined;
  /** Gives its path if it was written. */
  save(text: string | undefined): Promise<string[]>;
}

async function open(root: string, path: string): Promise<OpenFile> {
  const target = await resolveLinks(join(root, path));
  const realPath = pathWithin(root, target);
  if (realPath === null || isPrivate(realPath))
    throw new BoundaryError(`Darwin may not write ${path}: it is behind a link that leaves the workspace.`);
  const bytes = await readIfPresent(target);
  const file = decode(bytes);
  const before = bytes && file.text;
  return {
    text: before,
    async save(text) {
      if (text === undefined || text === before) return [];
      await writeAtomically(target, file.encode(text));
      return [path];
    },
  };
}
