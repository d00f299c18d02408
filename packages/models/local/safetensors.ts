import type { FileHandle } from "node:fs/promises";
import { z } from "zod";
import type { GgufTensor } from "./gguf.js";

const Entry = z.object({
  dtype: z.enum(["BF16", "F32"]),
  shape: z.array(z.int().positive()),
  data_offsets: z.tuple([z.int(), z.int()]),
});
const MAX_HEADER_BYTES = 100_000_000;

/** Lists the tensors of a safetensors file. Each is read only when asked for. */
export async function readSafetensors(file: FileHandle): Promise<GgufTensor[]> {
  const headerSize = Number((await readBytes(file, 0, 8)).readBigUInt64LE());
  if (headerSize > MAX_HEADER_BYTES) throw new Error("the weights are not a safetensors file");
  const json: unknown = JSON.parse((await readBytes(file, 8, headerSize)).toString());
  return Object.entries(z.record(z.string(), z.unknown()).parse(json))
    .filter(([name]) => name !== "__metadata__")
    .map(([name, value]) => {
      const {
        dtype,
        shape,
        data_offsets: [start, end],
      } = Entry.parse(value);
      const read = async (): Promise<Float32Array> => {
        const { buffer } = await readBytes(file, 8 + headerSize + start, end - start);
        return dtype === "F32" ? new Float32Array(buffer) : widen(new Uint16Array(buffer));
      };
      return { name, shape, read };
    });
}

/** A bfloat16 is the upper half of a float32. */
function widen(halves: Uint16Array): Float32Array {
  const bits = new Uint32Array(halves.length);
  for (let i = 0; i < halves.length; i++) bits[i] = (halves[i] ?? 0) << 16;
  return new Float32Array(bits.buffer);
}

async function readBytes(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const bytes = Buffer.alloc(length);
  const { bytesRead } = await file.read(bytes, 0, length, position);
  if (bytesRead < length) throw new Error("the weights file is cut short");
  return bytes;
}
