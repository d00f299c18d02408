import { stringify } from "yaml";
import { z } from "zod";
import { SkillName } from "#core/applications/prompts";
import { Hash, InputError } from "#core/base";
import { fullNameAt, inSkillFolder, isIdentity, SKILL_FOLDERS } from "#core/formats";
import { bareLines, findFrontMatter, oneLine, readSkillFile, spliceLines } from "#core/text";
import { hunksBetween, isStanding, MAX_FILE_BYTES, type Workspace } from "#core/workspace";
import { type Editor, editFile, removeFiles } from "./save-files.js";

/** The Agent Skills format's own limit. */
const LONGEST_DESCRIPTION = 1024;

const Text = z.string().max(MAX_FILE_BYTES).regex(/\S/, "is empty");

export const NewSkill = z.strictObject({
  name: SkillName.optional().describe("By default, the one in the text's front matter."),
  description: z.string().max(LONGEST_DESCRIPTION).optional().describe("Needed unless the text has front matter."),
  text: Text.describe("Its instructions, or a whole SKILL.md, which is kept as it is."),
});

export const SkillChange = z.strictObject({
  text: Text.describe("The whole file."),
  from: Hash.nullable().describe("The version that this was made from, as the skill's `versions` gave it."),
});

/** Gives its name. */
export async function addSkill(editor: Editor, given: z.infer<typeof NewSkill>): Promise<string> {
  const { workspace } = editor;
  const name = given.name ?? SkillName.safeParse(readSkillFile(given.text).name).data;
  if (name === undefined)
    throw new InputError("The skill needs a name of lower-case letters and digits, with single hyphens between.");
  if (workspace.findSkill(name))
    throw new InputError(`There is a skill named "${name}" already. Edit that one, or choose another name.`);
  await editFile(editor, `${usualFolder(workspace)}/${name}/SKILL.md`, () => skillFileOf(name, given));
  return name;
}

function skillFileOf(name: string, { description = "", text }: z.infer<typeof NewSkill>): string {
  if (findFrontMatter(bareLines(text)) === undefined) {
    if (description.trim() === "") throw new InputError("The skill needs a description, which says when to use it.");
    return `---\n${stringify({ name, description: oneLine(description) }, { lineWidth: 0 })}---\n\n${text.trim()}\n`;
  }
  const own = readSkillFile(text).name ?? name;
  if (own !== name) throw new InputError(`The text names this skill "${own}". Make the two names the same.`);
  return text;
}

/** A team's agents may look in just one of the folders. */
function usualFolder({ skills }: Workspace): string {
  const used = skills.map(({ path }) => inSkillFolder(path)?.folder);
  return SKILL_FOLDERS.find((folder) => used.includes(folder)) ?? "skills";
}

/** A browser changes every line's ending, so only the lines whose words differ are replaced. */
export function changeSkill(editor: Editor, name: string, { text, from }: z.infer<typeof SkillChange>): Promise<void> {
  const { path } = editor.workspace.skill(name);
  if (from === null && editor.workspace.files.has(path))
    throw new InputError(`Someone else has just written ${path}. Copy your text, and start again from theirs.`);
  const edit = (old: string): string =>
    spliceLines(
      old,
      hunksBetween(bareLines(old), bareLines(text)).map(({ oldStart, removed, added }) => ({
        start: oldStart,
        end: oldStart + removed.length,
        lines: added,
      })),
    );
  return editFile(editor, path, edit, from ?? undefined);
}

/** Gives the files that went, with its copies in other agents' folders. Identity files and other skills in its folder stay. */
export async function removeSkill(editor: Editor, name: string): Promise<string[]> {
  const { workspace } = editor;
  const skill = workspace.skill(name);
  if (isStanding(skill)) throw new InputError("The standing instructions can be edited, but not removed.");
  const homeOf = (path: string): string => path.replace(/SKILL\.md$/, "");
  const innermostFirst = workspace.pathsOf("skill").sort((a, b) => b.length - a.length);
  const paths = [...workspace.files.keys()].filter((path) => {
    const owner = innermostFirst.find((each) => path.startsWith(homeOf(each)));
    return owner !== undefined && fullNameAt(owner) === fullNameAt(skill.path) && !isIdentity(path);
  });
  await removeFiles(editor, homeOf(skill.path), paths);
  return paths;
}
