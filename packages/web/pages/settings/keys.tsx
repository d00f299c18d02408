import type { ReactNode } from "react";
import type { IssuedKey, Role } from "#core/teams";
import { callSession, queries, SESSION_KEY, useSession, useWholeList } from "../../api/queries.js";
import { DialogAction } from "../../widgets/action.js";
import { Choice, Field } from "../../widgets/form.js";
import { Card, Loaded, Table } from "../../widgets/layout.js";
import { timeInWords } from "../../widgets/words.js";
import { ShownOnce, useSecrets } from "./shown-once.js";

const MINUTES_A_DAY = 24 * 60;
const ROLES: readonly (readonly [Role, string])[] = [
  ["agent", "agent: logs corrections and outputs"],
  ["read-only", "read-only: only looks"],
  ["approver", "approver: also edits, runs, approves and reverts"],
  ["admin", "admin: also changes these settings"],
];

export function Keys(): ReactNode {
  const secrets = useSecrets();
  const { name: own } = useSession();
  function show({ name, apiKey }: IssuedKey): string {
    secrets.show("key", `The key of ${name}`, apiKey);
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
          if (name === own) await signInAgain(key.apiKey);
          return told;
        }}
      >
        <Field
          label="Minutes that the old key still works"
          name="overlap"
          type="number"
          min={0}
          defaultValue={MINUTES_A_DAY}
          hint="Time to put the new key in its place. If the old one has leaked, give 0."
          required
        />
      </DialogAction>
      <DialogAction
        needs="revokeKey"
        label="Revoke"
        look="small"
        title={`Revoke the key of ${name}?`}
        isDangerous
        work={async (call) => {
          if (name === own && secrets.shown.length > 0)
            throw new Error(
              "This would sign you out. First copy each new key or secret on this page, and press its Done.",
            );
          await call("revokeKey", { params: { name } });
          return `The key of ${name} is revoked.`;
        }}
      >
        <p>It stops working at once{name === own && ", and you are signed out"}.</p>
      </DialogAction>
    </>
  );
  return (
    <Card title="Keys" actions={add}>
      <ShownOnce of="key" />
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

/** A request that left with the old key may yet be refused, which would sign the person out. */
async function signInAgain(apiKey: string): Promise<void> {
  const session = await callSession("POST", apiKey);
  await queries.cancelQueries();
  queries.setQueryData(SESSION_KEY, session);
}
