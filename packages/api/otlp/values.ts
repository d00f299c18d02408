// The fields of a request, as JSON or the protobuf decoder gives them. They are not parsed with zod, which would copy
// a million values, and describe each wrong one, before it refused any.
import { InputError } from "#core/base";
import type { Attributes } from "#core/traces/otlp";

export type Fields = Readonly<Record<string, unknown>>;

const NONE: Fields = Object.freeze({});

function wrong(name: string, kind: string): never {
  throw new InputError(`The body is not an OTLP request: ${name} must be ${kind}.`);
}

export function fieldsOf(value: unknown, name: string): Fields {
  if (value === undefined || value === null) return NONE;
  return typeof value === "object" && !Array.isArray(value) ? (value as Fields) : wrong(name, "an object");
}

export function listIn(fields: Fields, name: string): Fields[] {
  const list = fields[name] ?? [];
  return Array.isArray(list) ? list.map((item) => fieldsOf(item, `each of ${name}`)) : wrong(name, "a list");
}

export function textIn(fields: Fields, name: string): string {
  const text = fields[name] ?? "";
  return typeof text === "string" ? text : wrong(name, "a string");
}

/** JSON has a 64-bit number as a string or a number, and the decoder as two halves. */
export function integerIn(fields: Fields, name: string): bigint {
  const value = fields[name] ?? 0;
  if (typeof value === "string" && /^-?\d{1,20}$/.test(value)) return BigInt(value);
  if (typeof value === "number" && Number.isInteger(value) && Math.abs(value) <= 2 ** 64) return BigInt(value);
  const { low, high } = typeof value === "object" ? (value as Fields) : NONE;
  if (typeof low === "number" && typeof high === "number") return (BigInt(high | 0) << 32n) + BigInt(low >>> 0);
  return wrong(name, "a whole number");
}

export function timeIn(fields: Fields, name: string): bigint {
  return BigInt.asUintN(64, integerIn(fields, name));
}

/** Empty unless it is valid: that many bytes, not all zero. */
export function idIn(fields: Fields, name: string, bytes: number): string {
  const value = fields[name];
  const hex = Buffer.isBuffer(value) ? value.toString("hex") : typeof value === "string" ? value.toLowerCase() : "";
  return hex.length === 2 * bytes && /^0*[1-9a-f][\da-f]*$/.test(hex) ? hex : "";
}

export function attributesIn(fields: Fields, name = "attributes"): Attributes {
  const pairs = listIn(fields, name);
  if (pairs.length === 0) return NONE;
  return Object.fromEntries(pairs.map((pair) => [textIn(pair, "key"), plainValue(fieldsOf(pair.value, "value"))]));
}

/** Bytes, and kinds of value that OTLP may add, are null. */
export function plainValue(value: Fields): unknown {
  // Only its own keys, as a decoded message inherits a default for each kind.
  for (const kind of Object.keys(value)) {
    const held = value[kind];
    if (held === null) continue;
    if (kind === "stringValue") return textIn(value, kind);
    if (kind === "boolValue") return held === true;
    // JSON's exporter for JavaScript sends any whole number as an integer, however large.
    if (kind === "intValue" && typeof held !== "number") return Number(integerIn(value, kind));
    if (kind === "intValue" || kind === "doubleValue") return finite(held);
    if (kind === "arrayValue") return listIn(fieldsOf(held, kind), "values").map(plainValue);
    if (kind === "kvlistValue") return attributesIn(fieldsOf(held, kind), "values");
  }
  return null;
}

function finite(value: unknown): number | null {
  const number = typeof value === "string" ? Number(value) : value;
  return typeof number === "number" && Number.isFinite(number) ? number : null;
}
