import protobuf from "protobufjs/light.js";
import { InputError, LimitError, messageOf } from "#core/base";
import { MAX_BATCH_VALUES, SEND_FEWER } from "./limits.js";

const one = (id: number, type: string): protobuf.IField => ({ id, type });
const many = (id: number, type: string): protobuf.IField => ({ id, type, rule: "repeated" });

/** Only the fields that Darwin reads or writes, under their names in OTLP's JSON. The decoder skips all others. */
const MESSAGES = {
  TracesRequest: { resourceSpans: many(1, "ResourceSpans") },
  ResourceSpans: { resource: one(1, "Resource"), scopeSpans: many(2, "ScopeSpans") },
  ScopeSpans: { spans: many(2, "Span") },
  Span: {
    traceId: one(1, "bytes"),
    spanId: one(2, "bytes"),
    parentSpanId: one(4, "bytes"),
    name: one(5, "string"),
    startTimeUnixNano: one(7, "fixed64"),
    endTimeUnixNano: one(8, "fixed64"),
    attributes: many(9, "KeyValue"),
    droppedAttributesCount: one(10, "uint32"),
    events: many(11, "Event"),
    droppedEventsCount: one(12, "uint32"),
    status: one(15, "SpanStatus"),
  },
  Event: { timeUnixNano: one(1, "fixed64"), name: one(2, "string"), attributes: many(3, "KeyValue") },
  SpanStatus: { code: one(3, "int32") },

  LogsRequest: { resourceLogs: many(1, "ResourceLogs") },
  ResourceLogs: { resource: one(1, "Resource"), scopeLogs: many(2, "ScopeLogs") },
  ScopeLogs: { logRecords: many(2, "LogRecord") },
  LogRecord: {
    timeUnixNano: one(1, "fixed64"),
    body: one(5, "AnyValue"),
    attributes: many(6, "KeyValue"),
    droppedAttributesCount: one(7, "uint32"),
    traceId: one(9, "bytes"),
    spanId: one(10, "bytes"),
    observedTimeUnixNano: one(11, "fixed64"),
    eventName: one(12, "string"),
  },

  Resource: { attributes: many(1, "KeyValue") },
  KeyValue: { key: one(1, "string"), value: one(2, "AnyValue") },
  AnyValue: {
    stringValue: one(1, "string"),
    boolValue: one(2, "bool"),
    intValue: one(3, "int64"),
    doubleValue: one(4, "double"),
    arrayValue: one(5, "ArrayValue"),
    kvlistValue: one(6, "KeyValueList"),
  },
  ArrayValue: { values: many(1, "AnyValue") },
  KeyValueList: { values: many(1, "KeyValue") },

  TracesResponse: { partialSuccess: one(1, "RejectedSpans") },
  RejectedSpans: { rejectedSpans: one(1, "int64"), errorMessage: one(2, "string") },
  LogsResponse: { partialSuccess: one(1, "RejectedLogs") },
  RejectedLogs: { rejectedLogRecords: one(1, "int64"), errorMessage: one(2, "string") },
  Status: { code: one(1, "int32"), message: one(2, "string") },
};
export type MessageName = keyof typeof MESSAGES;

// As proto2, a value that is false or empty is kept, and one broken character doesn't cost the batch.
const root = protobuf.Root.fromJSON({
  nested: Object.fromEntries(Object.entries(MESSAGES).map(([name, fields]) => [name, { edition: "proto2", fields }])),
});

class CountingReader extends protobuf.BufferReader {
  private fields = 0;

  override tag(): number {
    if (++this.fields > MAX_BATCH_VALUES)
      throw new LimitError(`A batch may hold at most ${MAX_BATCH_VALUES} values. ${SEND_FEWER}`);
    return super.tag();
  }
}

export function decodeProtobuf(name: MessageName, bytes: Uint8Array): unknown {
  try {
    return root.lookupType(name).decode(new CountingReader(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)));
  } catch (error) {
    if (error instanceof LimitError) throw error;
    throw new InputError(`The body is not valid protobuf: ${messageOf(error)}.`);
  }
}

export function encodeProtobuf(name: MessageName, message: object): Uint8Array<ArrayBuffer> {
  return Buffer.from(root.lookupType(name).encode(message).finish());
}
