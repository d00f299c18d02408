import { open, readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { type GgufTensor, type GgufValue, writeGguf } from "./gguf.js";
import { readSafetensors } from "./safetensors.js";

export const DESCRIPTION_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json"] as const;
export const WEIGHTS_FILE = "model.safetensors";

// llama.cpp must be told how a tokenizer splits text, so only the family that was checked is accepted.
const Description = z.object({
  config: z.object({
    model_type: z.literal("llama"),
    rope_scaling: z.null().optional(),
    hidden_size: z.int(),
    intermediate_size: z.int(),
    max_position_embeddings: z.int(),
    num_attention_heads: z.int(),
    num_key_value_heads: z.int(),
    num_hidden_layers: z.int(),
    rms_norm_eps: z.number(),
    rope_theta: z.number(),
    vocab_size: z.int(),
    bos_token_id: z.int(),
    eos_token_id: z.int(),
  }),
  tokenizer: z.object({
    added_tokens: z.array(z.object({ id: z.int(), content: z.string() })),
    pre_tokenizer: z.object({
      pretokenizers: z.tuple([z.object({ type: z.literal("Digits") }), z.object({ type: z.literal("ByteLevel") })]),
    }),
    model: z.object({
      vocab: z.record(z.string(), z.int()),
      merges: z.array(z.union([z.string(), z.array(z.string()).transform((pair) => pair.join(" "))])),
    }),
  }),
  chat: z.object({ chat_template: z.string() }),
});
type Description = z.infer<typeof Description>;

const TOKEN_TYPE = { normal: 1, control: 3 } as const;
const TENSOR_NAMES: Readonly<Record<string, string>> = {
  "model.embed_tokens": "token_embd",
  "model.norm": "output_norm",
  lm_head: "output",
  input_layernorm: "attn_norm",
  post_attention_layernorm: "ffn_norm",
  "self_attn.q_proj": "attn_q",
  "self_attn.k_proj": "attn_k",
  "self_attn.v_proj": "attn_v",
  "self_attn.o_proj": "attn_output",
  "mlp.gate_proj": "ffn_gate",
  "mlp.up_proj": "ffn_up",
  "mlp.down_proj": "ffn_down",
};

/** Throws unless the folder describes a model that can be converted. It needs no weights. */
export async function readDescription(folder: string): Promise<Description> {
  const [config, tokenizer, chat] = await Promise.all(
    DESCRIPTION_FILES.map(async (name): Promise<unknown> => JSON.parse(await readFile(join(folder, name), "utf8"))),
  );
  const parsed = Description.safeParse({ config, tokenizer, chat });
  if (parsed.success) return parsed.data;
  throw new Error("only the SmolLM2 family is read from safetensors; name a GGUF build of this model instead");
}

/** Turns a model's published safetensors into the GGUF file that llama.cpp runs. */
export async function convertToGguf(
  folder: string,
  target: string,
  onProgress: (done: number, total: number) => void,
): Promise<void> {
  const description = await readDescription(folder);
  const weights = await open(join(folder, WEIGHTS_FILE));
  try {
    const tensors = (await readSafetensors(weights)).map((tensor) => forLlamaCpp(tensor, description));
    await writeGguf(target, metadata(description), tensors, (done) => onProgress(done, tensors.length));
  } finally {
    await weights.close();
  }
}

function metadata({ config, tokenizer, chat }: Description): Record<string, GgufValue> {
  const tokens = Array.from({ length: config.vocab_size }, (_, id) => `[PAD${id}]`);
  for (const [token, id] of Object.entries(tokenizer.model.vocab)) tokens[id] = token;
  for (const { id, content } of tokenizer.added_tokens) tokens[id] = content;
  const control = new Set(tokenizer.added_tokens.map(({ id }) => id));
  return {
    "general.architecture": { string: "llama" },
    "llama.block_count": { uint32: config.num_hidden_layers },
    "llama.context_length": { uint32: config.max_position_embeddings },
    "llama.embedding_length": { uint32: config.hidden_size },
    "llama.feed_forward_length": { uint32: config.intermediate_size },
    "llama.attention.head_count": { uint32: config.num_attention_heads },
    "llama.attention.head_count_kv": { uint32: config.num_key_value_heads },
    "llama.attention.layer_norm_rms_epsilon": { float32: config.rms_norm_eps },
    "llama.rope.dimension_count": { uint32: config.hidden_size / config.num_attention_heads },
    "llama.rope.freq_base": { float32: config.rope_theta },
    "llama.vocab_size": { uint32: config.vocab_size },
    "tokenizer.ggml.model": { string: "gpt2" },
    "tokenizer.ggml.pre": { string: "smollm" },
    "tokenizer.ggml.tokens": { strings: tokens },
    "tokenizer.ggml.token_type": {
      int32s: tokens.map((_, id) => (control.has(id) ? TOKEN_TYPE.control : TOKEN_TYPE.normal)),
    },
    "tokenizer.ggml.merges": { strings: tokenizer.model.merges },
    "tokenizer.ggml.bos_token_id": { uint32: config.bos_token_id },
    "tokenizer.ggml.eos_token_id": { uint32: config.eos_token_id },
    "tokenizer.ggml.add_bos_token": { bool: false },
    "tokenizer.chat_template": { string: chat.chat_template },
  };
}

function forLlamaCpp(tensor: GgufTensor, { config }: Description): GgufTensor {
  const [, layer, part = ""] = /^(?:model\.layers\.(\d+)\.)?(.+)\.weight$/.exec(tensor.name) ?? [];
  const role = TENSOR_NAMES[part];
  if (role === undefined) throw new Error(`the weights hold an unknown tensor, ${tensor.name}`);
  const name = `${layer === undefined ? "" : `blk.${layer}.`}${role}.weight`;
  if (role !== "attn_q" && role !== "attn_k") return { ...tensor, name };
  const rowsPerHead = config.hidden_size / config.num_attention_heads;
  return { ...tensor, name, read: async () => interleave(await tensor.read(), config.hidden_size, rowsPerHead) };
}

/** Transformers keeps each head's rotary pairs in two halves; llama.cpp wants each pair side by side. */
function interleave(matrix: Float32Array, width: number, rowsPerHead: number): Float32Array {
  const result = new Float32Array(matrix.length);
  for (let row = 0; row < matrix.length / width; row++) {
    const inHead = row % rowsPerHead;
    const source = row - inHead + (inHead % 2) * (rowsPerHead / 2) + Math.floor(inHead / 2);
    result.set(matrix.subarray(source * width, (source + 1) * width), row * width);
  }
  return result;
}
