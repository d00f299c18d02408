import { setTimeout } from "node:timers/promises";
import { OUTPUTS_FOLDER } from "#core/formats";
import { getHead } from "#core/workspace";
import { walk } from "../files/walk.js";
import { settingsIn, workspaceFiles } from "../working-copy/read-folder.js";
import type { WorkingCopy } from "../working-copy/working-copy.js";

/** Halfway through a save or a checkout, a rule would look deleted. So the files must first stand still this long. */
const STILL_MS = 150;
/** A folder that takes longer than this to look over is left alone for a few times as long. */
const QUICK_MS = 100;
const RESTS_PER_LOOK = 4;

/** Reads a folder in only when its files' sizes and times, or the store's head, say that something has changed. */
export class Freshness {
  private lastRead = "";
  private restUntil = 0;
  private checking: Promise<void> | undefined;

  constructor(private readonly copy: WorkingCopy) {}

  /** Callers at the same moment share one check. */
  ensure(): Promise<void> {
    this.checking ??= this.check().finally(() => {
      this.checking = undefined;
    });
    return this.checking;
  }

  private async check(): Promise<void> {
    const startedAt = performance.now();
    if (startedAt < this.restUntil) return;
    const stamp = await this.stamp();
    const took = performance.now() - startedAt;
    if (took > QUICK_MS) this.restUntil = performance.now() + took * RESTS_PER_LOOK;
    if (stamp === this.lastRead) return;
    await setTimeout(STILL_MS);
    if (stamp !== (await this.stamp())) return;
    await this.copy.readIn();
    this.lastRead = stamp;
  }

  private async stamp(): Promise<string> {
    const { team, root } = this.copy;
    const files = [
      ...(await workspaceFiles(team.progress, root, await settingsIn(team, root))),
      ...(await walk(root, OUTPUTS_FOLDER, team.progress)),
    ];
    const stamps = files.map(({ path, stats }) => `${path} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`);
    return [(await getHead(team)).snapshot, ...stamps].join("\n");
  }
}
