import type { ReactNode } from "react";
import { Link, useSearchParams } from "react-router";
import type { Item } from "../../api/client.js";
import { useAnswer, useList } from "../../api/queries.js";
import { spelledOut } from "../../parts/raw-text.js";
import { DialogAction } from "../../widgets/action.js";
import { Badge } from "../../widgets/badge.js";
import { Choice, Field } from "../../widgets/form.js";
import { Listed, Page, Table } from "../../widgets/layout.js";
import { counted, pathTo, timeInWords } from "../../widgets/words.js";
import { titleOf } from "./title.js";

export function TracesPage(): ReactNode {
  const [parameters] = useSearchParams();
  const [skill, session] = ["skill", "session"].map((name) => parameters.get(name) || undefined);
  const traces = useList("listTraces", { skill, session, findings: "true" });
  const isFiltered = skill !== undefined || session !== undefined;
  return (
    <Page
      title="Traces"
      about="What your agents and applications did, step by step. The newest come first."
      actions={
        session && traces.data?.some(({ kind }) => kind === "application") && <DeleteSession session={session} />
      }
    >
      <div className="card">
        {(isFiltered || !!traces.data?.length) && <Filters />}
        <Listed from={traces} empty={isFiltered ? "No trace matches." : <NoTraces />}>
          {(items) => (
            <Table
              rows={items}
              keyOf={({ id }) => id}
              columns={{
                Trace: (trace) => <Name trace={trace} />,
                Began: ({ startedAt }) => <span className="unbroken">{timeInWords(startedAt)}</span>,
                Found: ({ findings }) => findings && <Found {...findings} />,
              }}
            />
          )}
        </Listed>
      </div>
    </Page>
  );
}

function Filters(): ReactNode {
  const [parameters, setParameters] = useSearchParams();
  const [skill, session] = [parameters.get("skill") ?? "", parameters.get("session") ?? ""];
  const traced = useAnswer("getStatus").data?.skills.filter(({ traces }) => traces > 0) ?? [];
  const skills = [...new Set([...traced.map((each) => each.skill), skill])].filter(Boolean);
  const apply = (form: HTMLFormElement | null): void => {
    const given = [...new FormData(form ?? undefined)].map(([name, value]) => [name, String(value).trim()]);
    setParameters(new URLSearchParams(given.filter(([, value]) => value)));
  };
  return (
    <form
      className="filters"
      onSubmit={(event) => {
        event.preventDefault();
        apply(event.currentTarget);
      }}
    >
      {skills.length > 0 && (
        <Choice
          label="Skill"
          name="skill"
          value={skill}
          options={[["", "All"], ...skills.map((name) => [name, name] as const)]}
          onChange={({ target }) => apply(target.form)}
        />
      )}
      <Field
        key={session}
        label="Session"
        name="session"
        placeholder="Its whole id"
        maxLength={800}
        defaultValue={session}
      />
      <button type="submit">Find</button>
      {(skill || session) && <Link to="/traces">Show all</Link>}
    </form>
  );
}

function Name({ trace }: { trace: Item<"listTraces"> }): ReactNode {
  const isKept = trace.findings?.isKept !== false;
  return (
    <>
      {isKept ? <Link to={pathTo("traces", trace.id)}>{titleOf(trace)}</Link> : `${titleOf(trace)} (steps not kept)`}
      <p className="clamped">{spelledOut(trace.name)}</p>
    </>
  );
}

function Found({ failed, stopped, names, rating }: NonNullable<Item<"listTraces">["findings"]>): ReactNode {
  if (failed + stopped === 0 && !rating) return null;
  return (
    <>
      {failed > 0 && <Badge state="failed">Failed {counted(failed, "check")}</Badge>}{" "}
      {stopped > 0 && <Badge state="passed">Guard stopped {counted(stopped, "attempt")}</Badge>}{" "}
      {rating && (
        <Badge state={rating.isLow ? "failed" : ""}>
          {rating.isLow ? "Rated low" : `Rated ${rating.score.toLocaleString()} of 1`}
        </Badge>
      )}
      {names.length > 0 && <p className="clamped">{spelledOut(names.join(" · "))}</p>}
    </>
  );
}

function NoTraces(): ReactNode {
  return (
    <>
      No traces yet. <code>darwin learn</code> reads your past chats, and a team gets them from{" "}
      <code>darwin connect claude-code --share-traces</code>. An application sends its own with OpenTelemetry.
    </>
  );
}

function DeleteSession({ session }: { session: string }): ReactNode {
  return (
    <DialogAction
      label="Delete session"
      needs="deleteSessionTraces"
      title={`Delete the session ${spelledOut(session)}?`}
      isDangerous
      work={async (call) =>
        `Deleted ${counted((await call("deleteSessionTraces", { query: { session } })).deleted, "trace")}.`
      }
    >
      <p>All of its traces and their feedback are deleted, whatever their skill. This can't be undone.</p>
    </DialogAction>
  );
}
