import type { ReactNode } from "react";
import { useState } from "react";
import { isUnreachable } from "../api/client.js";
import type { Fetched, List } from "../api/queries.js";

interface Titled {
  title: string;
  /** Buttons or links, beside the title. */
  actions?: ReactNode;
  about?: ReactNode;
  children: ReactNode;
}

export function Page({ title, about, actions, children }: Titled): ReactNode {
  return (
    <div className="page">
      <title>{`${title} · Darwin`}</title>
      <div className="heading">
        <div>
          <h1>{title}</h1>
          {about && <p className="quiet">{about}</p>}
        </div>
        <div className="row">{actions}</div>
      </div>
      {children}
    </div>
  );
}

export function Card({ title, about, actions, children }: Titled): ReactNode {
  return (
    <section className="card">
      <div className="heading">
        <div>
          <h2>{title}</h2>
          {about && <p className="quiet">{about}</p>}
        </div>
        <div className="row">{actions}</div>
      </div>
      {children}
    </section>
  );
}

/** It says what to do next. */
export function Empty({ children }: { children: ReactNode }): ReactNode {
  return <p className="empty">{children}</p>;
}

export function Figure(props: { label: string; value: ReactNode; children?: ReactNode }): ReactNode {
  const { label, value, children } = props;
  return (
    <div className="card figure">
      <p className="quiet">{label}</p>
      <p className="value">{value}</p>
      <div className="quiet">{children}</div>
    </div>
  );
}

/** What was fetched stays on the page when a later fetch fails. The frame says once that the server is down. */
export function Loaded<Data>({ from, children }: { from: Fetched<Data>; children(data: Data): ReactNode }): ReactNode {
  const { data, error } = from;
  return (
    <>
      {error && (data === undefined || !isUnreachable(error)) && (
        <p className="notice bad" role="alert">
          {error.message}{" "}
          <button type="button" className="small" onClick={() => from.refetch()}>
            Try again
          </button>
        </p>
      )}
      {data !== undefined
        ? children(data)
        : !error && (
            <p className="loading" role="status">
              Loading…
            </p>
          )}
    </>
  );
}

interface ListedProps<Each> {
  from: Fetched<Each[]> & Partial<List<Each>>;
  empty: ReactNode;
  children(items: Each[]): ReactNode;
}

export function Listed<Each>({ from, empty, children }: ListedProps<Each>): ReactNode {
  return (
    <Loaded from={from}>
      {(items) => (
        <>
          {items.length > 0 ? children(items) : !from.more && <Empty>{empty}</Empty>}
          {from.more && (
            <button type="button" className="more" onClick={from.more}>
              Show more
            </button>
          )}
        </>
      )}
    </Loaded>
  );
}

interface FirstFewProps<Each> {
  items: readonly Each[];
  limit: number;
  /** Gives an `li`. */
  children(item: Each): ReactNode;
}

/** A list that opens with its first items, and a button for the rest. */
export function FirstFew<Each>({ items, limit, children }: FirstFewProps<Each>): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  return (
    <>
      <ul className="items">{items.slice(0, showsAll ? undefined : limit).map(children)}</ul>
      {!showsAll && items.length > limit && (
        <button type="button" className="more" onClick={() => setShowsAll(true)}>
          Show all {items.length}
        </button>
      )}
    </>
  );
}

interface TableProps<Row> {
  rows: readonly Row[];
  keyOf(row: Row): string;
  /** By heading. On a phone each row becomes a card, headed by its first cell. */
  columns: Readonly<Record<string, (row: Row) => ReactNode>>;
  actions?: ((row: Row) => ReactNode) | false;
}

export function Table<Row>({ rows, keyOf, columns, actions }: TableProps<Row>): ReactNode {
  return (
    <table>
      <thead>
        <tr>
          {Object.keys(columns).map((heading) => (
            <th key={heading} scope="col">
              {heading}
            </th>
          ))}
          {actions && (
            <th scope="col">
              <span className="unseen">Actions</span>
            </th>
          )}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {Object.entries(columns).map(([heading, cell]) => (
              <td key={heading} data-heading={heading}>
                <div>{cell(row)}</div>
              </td>
            ))}
            {actions && (
              <td className="actions">
                <div className="row">{actions(row)}</div>
              </td>
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
