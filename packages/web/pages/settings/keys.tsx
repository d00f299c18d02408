import { type ReactNode, useState } from "react";
import type { IssuedKey, Role } from "#core/teams";
import { callSession, useSession, useWholeList } from "../../api/queries.js";
import { DialogAction } from "../../widgets/action.js";
import { Choice, Field } from "../../widgets/form.js";
import { Card, Loaded, Table } from "../../widgets/layout.js";
import { timeInWords } from "../../widgets/words.js";
import { type Secret, ShownOnce } from "./shown-once.js";

const ROLES: readonly (readonly [Role, string])[] = [
  ["agent", "agent: logs corrections and outputs"],
  ["read-only", "read-only: only looks"],
  ["approver", "approver: also runs, approves and reverts"],
  ["admin", "admin: also changes these settings"],
];

export function Keys(): ReactNode {
  const [secret, setSecret] = useState<Secret>();
  const { name: own } = useSession();
  function show({ name, apiKey }: IssuedKey): string {
    setSecret({ name: `The key of ${name}`, value: apiKey });
    return `Copy the key of ${name} now.`;
  }
  const add = (
    <DialogAction
      needs="createKey"
      label="Add key"
      title="Add a key"
      work={async (call, field) => {
        const [role = "read-only"] = ROLES.find(([each]) => each === field("role")) ?? [];
        return show(await call("createKey", { body: { name: field("name"), role } }));
      }}
    >
      <Field label="Name" name="name" required hint="It stands on every approval made with the key." />
      <Choice label="Role" name="role" options={ROLES} />
    </DialogAction>
  );
  const actions = ({ name }: { name: string }): ReactNode => (
    <>
      <DialogAction
        needs="rotateKey"
        label="Rotate"
        look="small"
        title={`Rotate the key of ${name}?`}
        work={async (call, field) => {
          const key = await call("rotateKey", { params: { name }, body: { overlapMinutes: Number(field("overlap")) } });
          const told = show(key);
          // Being signed out now would take the only copy of the new key off the page.
          if (name === own) await callSession("POST", key.apiKey);
          return told;
        }}
      >
        <Field
          label="Minutes that the old key still works"
          name="overlap"
          type="number"
          min={0}
          defaultValue={0}
          required
        />
      </DialogAction>
      <DialogAction
        needs="revokeKey"
        label="Revoke"
        look="small"
        title={`Revoke the key of ${name}?`}
        isDangerous
        work={(call) => call("revokeKey", { params: { name } }).then(() => `The key of ${name} is revoked.`)}
      >
        <p>It stops working at once{name === own && ", and you are signed out"}.</p>
      </DialogAction>
    </>
  );
  return (
    <Card title="Keys" actions={add}>
      {secret && <ShownOnce secret={secret} onDone={() => setSecret(undefined)} />}
      <Loaded from={useWholeList("listKeys")}>
        {(keys) => (
          <Table
            rows={keys}
            keyOf={({ name }) => name}
            columns={{
              Name: ({ name }) => <b>{name === own ? `${name} (you)` : name}</b>,
              Role: ({ role }) => role,
              Made: ({ createdAt, createdBy }) => `${timeInWords(createdAt)} by ${createdBy}`,
            }}
            actions={actions}
          />
        )}
      </Loaded>
    </Card>
  );
}
