import { z } from "zod";
import { Hash, InputError } from "#core/base";
import { changeSettings, reportTeam, SettingsChange, TeamReport } from "#core/jobs/sync";
import { publishCorrections } from "#core/memory";
import {
  AuditEntry,
  audit,
  auditLog,
  cursorAfter,
  ExportedRecord,
  deleteTeam as erase,
  exportRecords as nextRecords,
  Role,
} from "#core/teams";
import { check } from "../http/body.js";
import { CursorQuery, newestFirst, PageQuery, pageOf, pageSchema, valuesOf } from "../http/paging.js";
import { route } from "../http/route.js";

export const getTeam = route({
  method: "GET",
  path: "",
  summary: "The team's settings and spending, and who the caller is",
  access: "read-only",
  answer: TeamReport.extend({ you: z.object({ name: z.string(), role: Role }) }),
  handle: async ({ hosted, caller }) => ({ ...(await reportTeam(hosted)), you: caller }),
});

export const changeTeam = route({
  method: "PATCH",
  path: "",
  summary: "Change some of the team's settings",
  access: "admin",
  body: SettingsChange,
  answer: TeamReport,
  async handle({ hosted, caller, body }) {
    await changeSettings(hosted, caller.name, body);
    return reportTeam(hosted);
  },
});

export const deleteTeam = route({
  method: "DELETE",
  path: "",
  summary: "Delete the team and all its data, for good",
  access: "admin",
  query: z.object({ confirm: z.string().describe("The team's name.") }),
  answer: z.object({ team: z.string() }),
  statuses: [202],
  async handle({ hosted: { service, name }, query }) {
    if (query.confirm !== name) throw new InputError(`This can't be undone. To go ahead, send confirm=${name}.`);
    await erase(service, name);
    return { team: name };
  },
});

export const listAudit = route({
  method: "GET",
  path: "/audit",
  summary: "Who did what, newest first",
  access: "admin",
  query: PageQuery,
  answer: pageSchema(AuditEntry),
  handle: ({ team, query }) => newestFirst(team.records, auditLog, query, valuesOf),
});

export const exportRecords = route({
  method: "GET",
  path: "/export/records",
  summary: "Every record but the keys and secrets, as it is stored",
  access: "admin",
  query: CursorQuery,
  answer: pageSchema(ExportedRecord),
  async handle({ team, caller, query: { cursor } }) {
    if (cursor === undefined) {
      await publishCorrections(team);
      await audit(team, caller.name, "exported", "");
    }
    const records = await nextRecords(team.records, cursor);
    return pageOf(records, true, (index) => records.map(cursorAfter)[index]);
  },
});

export const exportFiles = route({
  method: "GET",
  path: "/export/files",
  summary: "The hash of every stored file",
  access: "admin",
  query: CursorQuery,
  answer: pageSchema(Hash),
  async handle({ team, query }) {
    const hashes = await team.blobs.list(check(Hash.optional(), query.cursor, "cursor"));
    return pageOf(hashes, true, (index) => hashes[index]);
  },
});
