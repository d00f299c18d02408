/** As sent, and once decompressed. It holds an exporter's default batch of 512 spans at 31 kB each. */
export const MAX_BATCH_BYTES = 16_000_000;
/** The Collector's default batch is 8,192. */
export const MAX_BATCH_SPANS = 10_000;
/** Two bytes on the wire can become an object, so bytes alone don't bound memory. An attribute counts as four. */
export const MAX_BATCH_VALUES = 1_000_000;
/** Texts may hold JSON, which is parsed in its turn. This counts its lists, objects and fields with the batch's own. */
export const MAX_BATCH_JSON_PARTS = 2_000_000;
/** Each level of a structured attribute is four of JSON. This allows about as many as protobuf's own limit of 100. */
export const MAX_BATCH_NESTING = 128;

export const SEND_FEWER = "Send smaller batches, as with OTEL_BSP_MAX_EXPORT_BATCH_SIZE=64.";
