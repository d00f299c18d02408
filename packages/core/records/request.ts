import { z } from "zod";
import { contentId, type Records, type RecordWrite } from "#core/base";
import { type Row, Table, timeKey } from "#core/store";
import { scrub } from "#core/text";
import { corrections } from "./correction.js";

export const MAX_REQUEST_LENGTH = 10_000;
/** How far back drafting and discovery look. */
const REMEMBERED = 1000;

/** Something that a person asked an agent for. Requests are the real inputs of cases, and show what has no skill. */
export const Request = z.object({
  id: z.string(),
  at: z.string(),
  // One that an earlier release stored may hold personal data.
  text: z.string().overwrite(scrub),
  skill: z.string().nullable().describe("The skill that answered it."),
  correction: z.string().nullable().describe("Of the answer to it."),
});
export type Request = z.infer<typeof Request>;

/** In order of time. */
export const requests = new Table("request", Request);

/** Nothing for one that is empty, or too long to be a case. */
export function storeRequest(request: Omit<Request, "text">, typed: string | null | undefined): RecordWrite[] {
  const text = scrub(typed ?? "")
    .replace(/\r\n?/g, "\n")
    .replaceAll("\0", "")
    .trim();
  return text === "" || text.length > MAX_REQUEST_LENGTH
    ? []
    : [requests.overwrite(timeKey(request.at, request.id), { ...request, text })];
}

export function requestIdFor(correction: string): string {
  return contentId("q", correction);
}

/** What the agent had been asked when it made these mistakes. */
export async function requestsBehind(records: Records, evidence: readonly string[]): Promise<Request[]> {
  const logged = await corrections.getMany(records, evidence);
  const keys = logged.flatMap(({ id, value: { at } }) => (at === null ? [] : timeKey(at, requestIdFor(id))));
  return withText(await requests.getMany(records, keys));
}

/** Newest first. */
export async function latestRequests(records: Records): Promise<Request[]> {
  return withText(await requests.list(records, { descending: true, limit: REMEMBERED }));
}

function withText(rows: readonly Row<Request>[]): Request[] {
  return rows.map(({ value }) => value).filter(({ text }) => text.trim() !== "");
}
