import type { FileHandle } from "node:fs/promises";
import { z } from "zod";
import { FormatError } from "#core/base";
import { parseJson } from "#core/text";
import type { GgufTensor } from "./gguf.js";

const Entry = z
  .object({
    dtype: z.enum(["BF16", "F32"]),
    shape: z.array(z.int().positive()),
    data_offsets: z.tuple([z.int().min(0), z.int()]),
  })
  .refine(
    ({ dtype, shape, data_offsets: [start, end] }) =>
      end - start === shape.reduce((a, b) => a * b, dtype === "F32" ? 4 : 2),
  );
const Header = z.record(z.string(), z.unknown());
const MAX_HEADER_BYTES = 100_000_000;

/** Lists the tensors of a safetensors file. Each is read only when asked for. */
export async function readSafetensors(file: FileHandle): Promise<GgufTensor[]> {
  const headerSize = Number((await readBytes(file, 0, 8)).readBigUInt64LE());
  const json = headerSize > MAX_HEADER_BYTES ? null : parseJson((await readBytes(file, 8, headerSize)).toString());
  const { data: header } = Header.safeParse(json);
  if (header === undefined) throw new FormatError("the weights are not a safetensors file");
  return Object.entries(header)
    .filter(([name]) => name !== "__metadata__")
    .map(([name, value]) => {
      const { data: entry } = Entry.safeParse(value);
      if (entry === undefined) throw new FormatError(`the weights' ${name} is not a whole tensor of BF16 or F32`);
      const {
        dtype,
        shape,
        data_offsets: [start, end],
      } = entry;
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
  // Checked first, as the file itself says how much to allocate.
  if (position + length > (await file.stat()).size) throw new FormatError("the weights file is cut short");
  const bytes = Buffer.alloc(length);
  await file.read(bytes, 0, length, position);
  return bytes;
}
