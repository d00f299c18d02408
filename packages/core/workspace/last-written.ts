import { z } from "zod";
import { contentId, type Records, type RecordWrite } from "#core/base";
import { Table } from "#core/store";

/** Beside the record of the last harvest: a checksum of what this store last had to say in each report. */
const lastWritten = new Table("harvest", z.string());

/**
 * Each clone reports on its own store. One with no news leaves another's text alone, or they would rewrite it in turn
 * for ever. `writes` go in the transaction that writes the file.
 */
export async function checkForNews(
  records: Records,
  report: "harvest" | "ecosystem" | "summary" | "digest",
  text: string,
): Promise<{ isNews: boolean; writes: RecordWrite[] }> {
  const [row, sum] = [await lastWritten.get(records, report), contentId("w", text)];
  const isNews = row?.value !== sum;
  return { isNews, writes: isNews ? [lastWritten.put(report, sum, row)] : [] };
}
