import { LRUCache } from "lru-cache";
import type { Assertion } from "../checks/assertions.js";
import { didYouMean, InputError, NotFoundError } from "../errors.js";
import { EMPTY_HASH } from "../hash.js";
import type { Team } from "../teams/team.js";
import { decode } from "../text/encoding.js";
import { readChecklist } from "./formats/checklist.js";
import { type Case, readEvals } from "./formats/evals.js";
import { DEFAULT_SETTINGS, readSettings, type Settings } from "./formats/settings.js";
import {
  AGENTS_MD,
  type FileKind,
  INSTRUCTION_PATHS,
  isStandingName,
  kindOf,
  logPaths,
  SETTINGS_PATH,
  SKILL_FOLDERS,
  STANDING_CHECKLIST,
  STANDING_EVALS,
  skillAt,
} from "./layout.js";
import { getHead, getManifest, type Manifest } from "./snapshot.js";

export interface Skill {
  name: string;
  path: string;
  hash: string;
  checklistPath: string;
  evalsPath: string;
}

/** Every step opens a workspace, and parsing YAML would be most of the cost. */
const settingsIn = new LRUCache<string, Settings>({
  maxSize: 1_000_000,
  sizeCalculation: (_, text) => text.length + 1000,
  memoMethod: (text) => readSettings(text).settings,
});

/** A read-only view of one snapshot. */
export class Workspace {
  readonly skills: readonly Skill[];
  /** The standing instructions, whether or not their file exists yet. They are not among `skills`. */
  readonly standing: Skill;

  private constructor(
    private readonly team: Team,
    readonly snapshot: string,
    readonly files: Manifest,
    /** The defaults when darwin.yaml is broken, so that a correction can still be taken. */
    readonly settings: Settings,
    readonly settingsError: InputError | null,
  ) {
    this.skills = skillsIn(files);
    this.standing = standingAt(INSTRUCTION_PATHS.find((path) => files.has(path)) ?? AGENTS_MD, files);
  }

  static async at(team: Team, snapshot: string): Promise<Workspace> {
    const files = await getManifest(team.blobs, snapshot);
    const hash = files.get(SETTINGS_PATH);
    try {
      const settings = settingsIn.memo(hash === undefined ? "" : decode(await team.blobs.get(hash)).text);
      return new Workspace(team, snapshot, files, settings, null);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return new Workspace(team, snapshot, files, DEFAULT_SETTINGS, error);
    }
  }

  static async current(team: Team): Promise<Workspace> {
    return Workspace.at(team, (await getHead(team)).snapshot);
  }

  /** For work that must not run on guessed settings. */
  static async currentWithSettings(team: Team): Promise<Workspace> {
    const workspace = await Workspace.current(team);
    if (workspace.settingsError) throw workspace.settingsError;
    return workspace;
  }

  get timeZone(): string {
    return this.settings.timeZone ?? this.team.clock.timeZone;
  }

  kindOf(path: string): FileKind | undefined {
    return kindOf(path, this.settings);
  }

  pathsOf(kind: FileKind): string[] {
    return [...this.files.keys()].filter((path) => this.kindOf(path) === kind);
  }

  /** The log that Darwin writes to: the first that the settings name, or else the first that exists. */
  logPath(kind: "errors" | "learnings"): string {
    const [first = "", ...others] = logPaths(kind, this.settings);
    const named = (kind === "errors" ? this.settings.errorLogs : this.settings.learnings).length > 0;
    return named || this.files.has(first) ? first : (others.find((path) => this.files.has(path)) ?? first);
  }

  async bytes(path: string): Promise<Uint8Array | undefined> {
    const hash = this.files.get(path);
    return hash === undefined ? undefined : this.team.blobs.get(hash);
  }

  /** Empty for a file that isn't there. */
  async text(path: string): Promise<string> {
    return decode(await this.bytes(path)).text;
  }

  findSkill(name: string): Skill | undefined {
    if (isStandingName(name)) return this.standing;
    const wanted = name.trim();
    return (
      this.skills.find((skill) => skill.name === wanted) ??
      this.skills.find((skill) => skill.name.toLowerCase() === wanted.toLowerCase())
    );
  }

  skill(name: string): Skill {
    const skill = this.findSkill(name);
    if (skill) return skill;
    throw new NotFoundError(this.describeUnknownSkill(name));
  }

  describeUnknownSkill(name: string): string {
    const names = this.skills.map((skill) => skill.name);
    const known =
      names.length === 0 ? " Skills live in skills/<name>/SKILL.md." : ` The skills are ${names.join(", ")}.`;
    return `There is no skill "${name}".${didYouMean(name, names) || known}`;
  }

  /** Throws InputError, with the file and line, when the checklist is broken. */
  async assertions({ checklistPath: path }: Skill): Promise<Assertion[]> {
    return this.files.has(path) ? readChecklist(await this.text(path), path).assertions : [];
  }

  async cases({ evalsPath: path }: Skill): Promise<Case[]> {
    return this.files.has(path) ? readEvals(await this.text(path), path).cases : [];
  }
}

export function isStanding({ checklistPath }: Skill): boolean {
  return checklistPath === STANDING_CHECKLIST;
}

/** The standing instructions, as one of their two files holds them. */
export function standingAt(path: string, files: Manifest): Skill {
  const hash = files.get(path) ?? EMPTY_HASH;
  return { name: path, path, hash, checklistPath: STANDING_CHECKLIST, evalsPath: STANDING_EVALS };
}

export function skillAtPath(name: string, path: string, hash: string): Skill {
  const home = path.replace(/[^/]*$/, "");
  return { name, path, hash, checklistPath: `${home}checklist.json`, evalsPath: `${home}evals/evals.json` };
}

function skillsIn(files: Manifest): Skill[] {
  const byName = new Map<string, Skill>();
  for (const folder of SKILL_FOLDERS) {
    for (const [path, hash] of files) {
      const name = path.startsWith(`${folder}/`) ? skillAt(path) : undefined;
      if (name === undefined || byName.has(name)) continue;
      byName.set(name, skillAtPath(name, path, hash));
    }
  }
  return [...byName.values()].sort((a, b) => a.name.localeCompare(b.name, "en"));
}
