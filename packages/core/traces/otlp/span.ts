import { rowOf } from "#core/traces/readers";

/** A span or a log record of an OTLP request, whichever encoding it came in. Nothing in it is masked yet. */
export interface Span {
  kind: "span" | "log";
  /** Ids are in lower-case hex. A log record has those of the span that it belongs to, or empty ones. */
  traceId: string;
  spanId: string;
  /** Empty for a root, and for a log record. */
  parentId: string;
  /** A log record's is its event name. */
  name: string;
  /** Unix time in nanoseconds, and 0 where it is not given. A log record starts when it ends. */
  start: bigint;
  end: bigint;
  isError: boolean;
  attributes: Attributes;
  droppedAttributes: number;
  events: { name: string; time: bigint; attributes: Attributes }[];
  /** A log record's. */
  body?: unknown;
  resource: Attributes;
}

/** Values are plain: strings, numbers, booleans, null, arrays and objects. */
export type Attributes = Readonly<Record<string, unknown>>;

/** A span's events, or a log record as the one event that it is, with its body's fields among its attributes. */
export function eventsOf({ kind, name, end, attributes, body, events }: Span): Span["events"] {
  if (kind === "span") return events;
  return [
    {
      name,
      time: end,
      attributes: { ...attributes, ...rowOf(body) },
    },
  ];
}
