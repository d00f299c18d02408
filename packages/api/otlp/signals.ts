import { LimitError } from "#core/base";
import type { Attributes, Span } from "#core/traces/otlp";
import { MAX_BATCH_SPANS, SEND_FEWER } from "./limits.js";
import { attributesIn, type Fields, fieldsOf, idIn, integerIn, listIn, plainValue, textIn, timeIn } from "./values.js";

/** What differs between OTLP's traces and its logs. */
export interface Signal {
  name: "Traces" | "Logs";
  lists: readonly [resources: string, scopes: string, items: string];
  /** The field of the answer that counts those that were not kept. */
  rejected: "rejectedSpans" | "rejectedLogRecords";
  read(item: Fields, resource: Attributes): Span;
}

const ERROR_CODES: readonly unknown[] = [2, "STATUS_CODE_ERROR"];

export const TRACES: Signal = {
  name: "Traces",
  lists: ["resourceSpans", "scopeSpans", "spans"],
  rejected: "rejectedSpans",
  read: (span, resource) => ({
    kind: "span",
    traceId: idIn(span, "traceId", 16),
    spanId: idIn(span, "spanId", 8),
    parentId: idIn(span, "parentSpanId", 8),
    name: textIn(span, "name"),
    start: timeIn(span, "startTimeUnixNano"),
    end: timeIn(span, "endTimeUnixNano"),
    isError: ERROR_CODES.includes(fieldsOf(span.status, "status").code),
    attributes: attributesIn(span),
    // Some libraries keep the messages in events.
    droppedAttributes: Number(integerIn(span, "droppedAttributesCount") + integerIn(span, "droppedEventsCount")),
    events: listIn(span, "events").map((event) => ({
      name: textIn(event, "name"),
      time: timeIn(event, "timeUnixNano"),
      attributes: attributesIn(event),
    })),
    resource,
  }),
};

export const LOGS: Signal = {
  name: "Logs",
  lists: ["resourceLogs", "scopeLogs", "logRecords"],
  rejected: "rejectedLogRecords",
  read(record, resource) {
    const attributes = attributesIn(record);
    const time = timeIn(record, "timeUnixNano") || timeIn(record, "observedTimeUnixNano");
    // Before OTLP 1.5, an event's name was an attribute.
    const oldName = attributes["event.name"];
    return {
      kind: "log",
      traceId: idIn(record, "traceId", 16),
      spanId: idIn(record, "spanId", 8),
      parentId: "",
      name: textIn(record, "eventName") || (typeof oldName === "string" ? oldName : ""),
      start: time,
      end: time,
      isError: false,
      attributes,
      droppedAttributes: Number(integerIn(record, "droppedAttributesCount")),
      events: [],
      body: plainValue(fieldsOf(record.body, "body")),
      resource,
    };
  },
};

/** Every span or log record of a decoded request, whether or not its ids are valid. */
export function spansIn({ lists: [resources, scopes, items], read }: Signal, request: unknown): Span[] {
  const spans: Span[] = [];
  for (const group of listIn(fieldsOf(request, "it"), resources)) {
    const resource = attributesIn(fieldsOf(group.resource, "resource"));
    for (const item of listIn(group, scopes).flatMap((scope) => listIn(scope, items))) {
      if (spans.push(read(item, resource)) > MAX_BATCH_SPANS)
        throw new LimitError(`A batch may hold at most ${MAX_BATCH_SPANS} ${items}. ${SEND_FEWER}`);
    }
  }
  return spans;
}
