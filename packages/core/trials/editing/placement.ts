import { AGENTS_MD, CLAUDE_MD, INSTRUCTION_PATHS } from "#core/formats";
import { type Citation, citationsIn, readersOf } from "#core/memory";
import type { Team } from "#core/teams";
import {
  type Client,
  hasClaudeFile,
  hasInstructionsAt,
  type InstructionFile,
  instructionFiles,
  type Workspace,
} from "#core/workspace";

/** Decides which files a rule goes into, so that each of the project's agents reads it once. */
export class Placement {
  private constructor(
    private readonly workspace: Workspace,
    readonly files: readonly InstructionFile[],
    private readonly readers: readonly Client[],
  ) {}

  static async of(team: Team, workspace: Workspace): Promise<Placement> {
    return new Placement(workspace, await instructionFiles(workspace), await readersOf(team));
  }

  cite(rule: string): Citation[] {
    return citationsIn(this.files, rule);
  }

  /** The files that must get a rule, given the lines that say it already. None, if every agent reads one of those. */
  pathsFor(said: readonly Citation[]): string[] {
    const holders = this.files.filter(({ path }) => said.some((each) => each.path === path));
    if (this.readers.length === 0) return holders.length > 0 ? [] : [this.usualPath];
    const reads = (client: Client, file: InstructionFile): boolean =>
      (file.isGeneral ? file.alwaysReadBy : file.readBy).has(client);
    const lacking = this.readers.filter((client) => !holders.some((file) => reads(client, file)));
    const choices = lacking.map((client) => this.pathsReadBy(client));
    const common = INSTRUCTION_PATHS.find((path) => choices.every((paths) => paths.includes(path)));
    if (lacking.length === 0) return [];
    return common ? [common] : INSTRUCTION_PATHS.filter((path) => choices.some(([first]) => first === path));
  }

  /** Those that Darwin may write: the ones that are there, and not as a link. */
  private get writable(): InstructionFile[] {
    return this.files.filter(({ path }) => INSTRUCTION_PATHS.includes(path) && this.workspace.files.has(path));
  }

  private get usualPath(): string {
    const { writable } = this;
    return INSTRUCTION_PATHS.find((path) => writable.some((file) => file.path === path)) ?? this.freePath(AGENTS_MD);
  }

  private pathsReadBy(client: Client): string[] {
    const existing = this.writable.filter(({ alwaysReadBy }) => alwaysReadBy.has(client)).map(({ path }) => path);
    if (existing.length > 0) return existing;
    if (client !== "claude-code") return [this.freePath(AGENTS_MD)];
    if (hasClaudeFile(this.workspace)) return [this.freePath(CLAUDE_MD)];
    // It reads every AGENTS.md until there is a CLAUDE.md, so a new one would hide any that is there or to come.
    const hides = this.readers.length > 1 || this.files.some(({ path }) => path.endsWith(AGENTS_MD));
    return [this.freePath(hides ? AGENTS_MD : CLAUDE_MD)];
  }

  /** A link that leads to no file of Darwin's can't be written through, so the other name is taken. */
  private freePath(wanted: string): string {
    return [wanted, ...INSTRUCTION_PATHS].find((path) => this.mayWrite(path)) ?? wanted;
  }

  private mayWrite(path: string): boolean {
    return !hasInstructionsAt(this.workspace, path) || this.writable.some((file) => file.path === path);
  }
}
