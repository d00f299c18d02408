import { open } from "node:fs/promises";

// The layout is GGUF version 3: https://github.com/ggml-org/ggml/blob/master/docs/gguf.md
const ALIGNMENT = 32;
const VALUE_TYPE = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 } as const;
const TENSOR_TYPE = { f32: 0, q8_0: 8 } as const;
const Q8_BLOCK_VALUES = 32;
const Q8_BLOCK_BYTES = 34;

export type GgufValue =
  | { uint32: number }
  | { float32: number }
  | { bool: boolean }
  | { string: string }
  | { strings: readonly string[] }
  | { int32s: readonly number[] };

export interface GgufTensor {
  name: string;
  /** Outermost dimension first, as PyTorch lists them. */
  shape: readonly number[];
  read(): Promise<Float32Array>;
}

/** Writes matrices at 8 bits a weight and vectors in full, holding one tensor in memory at a time. */
export async function writeGguf(
  path: string,
  metadata: Readonly<Record<string, GgufValue>>,
  tensors: readonly GgufTensor[],
  onTensor: (done: number) => void,
): Promise<void> {
  const file = await open(path, "w");
  try {
    await file.writeFile(padded(header(metadata, tensors)));
    for (const [index, tensor] of tensors.entries()) {
      const values = await tensor.read();
      const bytes = isQuantised(tensor)
        ? quantise(values)
        : Buffer.from(values.buffer, values.byteOffset, values.byteLength);
      await file.writeFile(padded(bytes));
      onTensor(index + 1);
    }
  } finally {
    await file.close();
  }
}

function header(metadata: Readonly<Record<string, GgufValue>>, tensors: readonly GgufTensor[]): Buffer {
  const entries = Object.entries(metadata);
  const parts = [Buffer.from("GGUF"), uint32(3), uint64(tensors.length), uint64(entries.length)];
  for (const [key, value] of entries) parts.push(text(key), typed(value));
  let offset = 0;
  for (const tensor of tensors) {
    const count = tensor.shape.reduce((product, size) => product * size, 1);
    const quantised = isQuantised(tensor);
    parts.push(text(tensor.name), uint32(tensor.shape.length), ...tensor.shape.toReversed().map(uint64));
    parts.push(uint32(quantised ? TENSOR_TYPE.q8_0 : TENSOR_TYPE.f32), uint64(offset));
    offset += aligned(quantised ? (count / Q8_BLOCK_VALUES) * Q8_BLOCK_BYTES : count * 4);
  }
  return Buffer.concat(parts);
}

function typed(value: GgufValue): Buffer {
  if ("uint32" in value) return Buffer.concat([uint32(VALUE_TYPE.uint32), uint32(value.uint32)]);
  if ("float32" in value) return Buffer.concat([uint32(VALUE_TYPE.float32), float32(value.float32)]);
  if ("bool" in value) return Buffer.concat([uint32(VALUE_TYPE.bool), Buffer.of(Number(value.bool))]);
  if ("string" in value) return Buffer.concat([uint32(VALUE_TYPE.string), text(value.string)]);
  const [itemType, items] =
    "strings" in value ? [VALUE_TYPE.string, value.strings.map(text)] : [VALUE_TYPE.int32, value.int32s.map(uint32)];
  return Buffer.concat([uint32(VALUE_TYPE.array), uint32(itemType), uint64(items.length), ...items]);
}

function isQuantised({ shape }: GgufTensor): boolean {
  return shape.length === 2 && (shape[1] ?? 1) % Q8_BLOCK_VALUES === 0;
}

/** Q8_0: each block of 32 weights is one half-precision scale and 32 signed bytes. */
function quantise(values: Float32Array): Buffer {
  const bytes = Buffer.alloc((values.length / Q8_BLOCK_VALUES) * Q8_BLOCK_BYTES);
  for (let from = 0, to = 0; from < values.length; from += Q8_BLOCK_VALUES, to += Q8_BLOCK_BYTES) {
    let largest = 0;
    for (let i = 0; i < Q8_BLOCK_VALUES; i++) largest = Math.max(largest, Math.abs(values[from + i] ?? 0));
    bytes.writeUInt16LE(toHalf(largest / 127), to);
    const factor = largest === 0 ? 0 : 127 / largest;
    for (let i = 0; i < Q8_BLOCK_VALUES; i++) bytes[to + 2 + i] = Math.round((values[from + i] ?? 0) * factor);
  }
  return bytes;
}

/** The IEEE 754 half-precision bits of a number that is not negative. */
function toHalf(value: number): number {
  if (value < 2 ** -14) return Math.round(value * 2 ** 24);
  const exponent = Math.floor(Math.log2(value));
  // A fraction that rounds up to 1024 carries into the exponent, which is the right result.
  return ((exponent + 15) << 10) + Math.round((value / 2 ** exponent - 1) * 1024);
}

function aligned(size: number): number {
  return Math.ceil(size / ALIGNMENT) * ALIGNMENT;
}

function padded(bytes: Buffer): Buffer {
  return bytes.length % ALIGNMENT === 0 ? bytes : Buffer.concat([bytes], aligned(bytes.length));
}

function text(value: string): Buffer {
  const bytes = Buffer.from(value);
  return Buffer.concat([uint64(bytes.length), bytes]);
}

function uint32(value: number): Buffer {
  return Buffer.from(Uint32Array.of(value).buffer);
}

function float32(value: number): Buffer {
  return Buffer.from(Float32Array.of(value).buffer);
}

function uint64(value: number): Buffer {
  return Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
}
