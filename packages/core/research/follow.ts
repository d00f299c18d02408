import { setTimeout } from "node:timers/promises";
import { waitAfter } from "#core/base";

/** Looks at research until it has ended or `until` is aborted, and gives what it last saw. */
export async function follow<Report extends { state: string }>(
  look: () => Promise<Report>,
  until: AbortSignal,
  onLook: (report: Report) => void = () => {},
): Promise<Report> {
  for (let polls = 0; ; polls++) {
    const isLast = until.aborted;
    const report = await look();
    onLook(report);
    if (isLast || report.state !== "running") return report;
    await setTimeout(waitAfter(polls), undefined, { signal: until }).catch(() => {});
  }
}
