import { type ReactNode, useRef } from "react";
import type { Request } from "../../api/client.js";
import { useList } from "../../api/queries.js";
import { DialogAction } from "../../widgets/action.js";
import { Field } from "../../widgets/form.js";
import { Card, Listed, Table } from "../../widgets/layout.js";
import { counted, timeInWords } from "../../widgets/words.js";

/** In base64, this still fits one request. */
const LARGEST_MB = 2.9;

export function Documents(): ReactNode {
  return (
    <Card title="Added documents" actions={<AddDocuments />}>
      <Listed
        from={useList("listDocuments")}
        empty="None yet. Add the reports, notes and manuals that research should read."
      >
        {(items) => (
          <Table
            rows={items}
            keyOf={({ name }) => name}
            columns={{
              Document: ({ name }) => name,
              Size: ({ bytes }) => <span className="unbroken">{Math.ceil(bytes / 1000).toLocaleString()} kB</span>,
              Added: ({ at, by }) => `${timeInWords(at)} by ${by}`,
            }}
            actions={({ name }) => (
              <DialogAction
                needs="removeDocument"
                label="Remove"
                look="small"
                title={`Remove ${name}?`}
                isDangerous
                work={(call) => call("removeDocument", { params: { name } }).then(() => `${name} is removed.`)}
              >
                <p>New research no longer reads it. Briefs that cite it stay as they are.</p>
              </DialogAction>
            )}
          />
        )}
      </Listed>
    </Card>
  );
}

function AddDocuments(): ReactNode {
  const chooser = useRef<HTMLInputElement>(null);
  return (
    <DialogAction
      needs="addDocument"
      label="Add documents"
      title="Add documents for research"
      work={async (call) => {
        const files = [...(chooser.current?.files ?? [])];
        const failures: string[] = [];
        for (const file of files)
          await bodyOf(file)
            .then((body) => call("addDocument", { body }))
            .catch(({ message }: Error) =>
              failures.push(message.includes(file.name) ? message : `${file.name}: ${message}`),
            );
        const added = `Added ${counted(files.length - failures.length, "document")}.`;
        if (failures.length > 0) throw new Error([added, ...failures].join(" "));
        return added;
      }}
    >
      <Field
        ref={chooser}
        label="Files"
        type="file"
        multiple
        required
        accept=".md,.markdown,.txt,.html,.htm,.pdf"
        hint={`Markdown, text, HTML or PDF, of up to ${LARGEST_MB} MB each. Everyone on the team can read them.`}
      />
    </DialogAction>
  );
}

async function bodyOf(file: File): Promise<NonNullable<Request<"addDocument">["body"]>> {
  const { name, size } = file;
  if (size > LARGEST_MB * 1e6) throw new Error(`${name} is over ${LARGEST_MB} MB.`);
  if (!/\.pdf$/i.test(name)) return { name, text: await file.text() };
  const bytes = new Uint8Array(await file.arrayBuffer());
  return { name, pdf: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) };
}
