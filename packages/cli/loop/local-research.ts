import { DarwinError } from "#core/base";
import { openResearch, reportResearch, runResearch, summaryOf } from "#core/jobs/report";
import { follow, researches, type Where } from "#core/research";
import { stopIfInterrupted, type Team } from "#core/teams";
import type { ResearchLoop } from "./loop.js";

export function localResearch(team: Team, root: string, person: string): ResearchLoop {
  return {
    async research({ web, folder = root, ...asked }, onProgress) {
      const where: Where = web ? { kind: "web" } : { kind: "folder", path: folder };
      const { id } = await openResearch(team, person, asked, where);
      const ended = new AbortController();
      const running = runResearch(team, id).finally(() => ended.abort());
      running.catch(() => {});
      const watching = follow(() => reportResearch(team, id), ended.signal, onProgress);
      // The store must stay open until both have ended.
      await watching.finally(() => running);
      stopIfInterrupted(team);
      const report = await reportResearch(team, id);
      if (report.state === "running") throw new DarwinError(`Another command has taken up ${id}.`);
      return report;
    },
    getResearch: (id) => reportResearch(team, id),
    listResearch: async (limit) =>
      (await researches.list(team.records, { descending: true, limit })).map(({ value }) => summaryOf(value)),
  };
}
