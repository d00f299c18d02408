// The documents that people add for research, beside the workspace.
import { z } from "zod";
import { type Blobs, type Document, InputError, LimitError, NotFoundError, sum } from "#core/base";
import { getDocument, putDocument, Table } from "#core/store";
import { auditEntry, type Team } from "#core/teams";
import { redact } from "#core/text";

const MOST_DOCUMENTS = 200;
const MOST_BYTES = 50_000_000;

export const AddedDocument = z.object({
  name: z.string(),
  content: z.string().describe("The hash of its file."),
  bytes: z.int(),
  by: z.string(),
  at: z.string(),
});
export type AddedDocument = z.infer<typeof AddedDocument>;

/** By name. */
export const addedDocuments = new Table("research-document", AddedDocument);

export const NewDocument = z
  .strictObject({
    name: z
      .string()
      .trim()
      .max(200)
      .regex(
        /^[^\p{C}/\\]+\.(?:md|markdown|txt|html?|pdf)$/iu,
        "must be a file's name that ends in .md, .txt, .html or .pdf",
      ),
    text: z.string().regex(/\S/, "is empty").optional(),
    pdf: z.base64().optional().describe("In place of text, for a name that ends in .pdf."),
  })
  .refine(
    ({ name, text, pdf }) => (/\.pdf$/i.test(name) ? pdf && !text : text && !pdf),
    "must have pdf for a PDF, and text for any other file",
  );

/** One of the same name is never replaced in passing. */
export async function addDocument(team: Team, by: string, given: z.infer<typeof NewDocument>): Promise<AddedDocument> {
  const { text = "", pdf } = given;
  const name = redact(given.name);
  const file = pdf ? Buffer.from(pdf, "base64") : Buffer.from(redact(text));
  if (pdf ? !file.subarray(0, 1024).includes("%PDF-") : file.includes(0))
    throw new InputError(`${name} is not ${pdf ? "a PDF" : "a text file"}.`);
  const all = await addedDocuments.values(team.records);
  if (all.some((each) => each.name === name))
    throw new InputError(`There is a document named ${name} already. Remove that one first.`);
  if (all.length >= MOST_DOCUMENTS || sum(all.map(({ bytes }) => bytes)) + file.length > MOST_BYTES)
    throw new LimitError(
      `A team may add ${MOST_DOCUMENTS} documents, of ${MOST_BYTES / 1e6} MB in all. Remove some first.`,
    );
  const added = { name, content: await team.blobs.put(file), bytes: file.length, by, at: team.clock.now() };
  await team.records.transact([addedDocuments.put(name, added), auditEntry(team, by, "document.added", name)]);
  return added;
}

export async function removeDocument(team: Team, by: string, name: string): Promise<void> {
  if (!(await addedDocuments.get(team.records, name))) throw new NotFoundError(`There is no document ${name}.`);
  await team.records.transact([addedDocuments.remove(name), auditEntry(team, by, "document.removed", name)]);
}

/** Stores the list as it is now, so that every step of one research reads the same. */
export async function fixDocuments({ records, blobs }: Team): Promise<{ added?: string }> {
  const all = await addedDocuments.values(records);
  return all.length === 0 ? {} : { added: await putDocument(blobs, all) };
}

export async function documentsIn(blobs: Blobs, added: string | undefined): Promise<Document[]> {
  const all = added === undefined ? [] : await getDocument(blobs, z.array(AddedDocument), added);
  return all.map(({ name, content }) => ({
    name,
    url: `document:${encodeURIComponent(name)}`,
    bytes: () => blobs.get(content),
  }));
}
