import { unpinning } from "#core/applications/canary";
import { noteGuards } from "#core/memory";
import { audit } from "#core/teams";
import { Backup, backUp, backups, findBackup, RestoreResult, restore, Workspace } from "#core/workspace";
import { newestFirst, PageQuery, pageSchema, valuesOf } from "../http/paging.js";
import { route } from "../http/route.js";

export const listBackups = route({
  method: "GET",
  path: "/backups",
  summary: "List backups, newest first",
  access: "read-only",
  query: PageQuery,
  answer: pageSchema(Backup),
  handle: ({ team, query }) => newestFirst(team.records, backups, query, valuesOf),
});

export const getBackup = route({
  method: "GET",
  path: "/backups/{id}",
  summary: 'One backup, or "latest"',
  access: "read-only",
  answer: Backup,
  handle: ({ team, param }) => findBackup(team, param("id")),
});

export const takeBackup = route({
  method: "POST",
  path: "/backups",
  summary: "Back up the team's files",
  access: "approver",
  answer: Backup,
  statuses: [201],
  handle: ({ team, caller }) => backUp(team, `asked for by ${caller.name}`),
});

export const restoreBackup = route({
  method: "POST",
  path: "/backups/{id}/restore",
  summary: "Put skills, checks, cases, instructions and settings back as a backup has them",
  access: "approver",
  answer: RestoreResult,
  async handle({ team, caller, param }) {
    const before = await Workspace.current(team);
    const result = await restore(team, param("id"), unpinning);
    await noteGuards(team, before, await Workspace.current(team));
    await audit(team, caller.name, "restored", result.backup);
    return result;
  },
});
