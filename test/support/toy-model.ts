// A Llama with set weights, in the files that Hugging Face publishes. It is scripted: after the line break that
// opens its turn it says "o", then "k", then stops. That checks download, conversion and the runtime with no real model.

const WIDTH = 64;
const SPECIAL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"];
const TEMPLATE =
  "{% for message in messages %}{{'<|im_start|>' + message['role'] + '\n' + message['content'] + '<|im_end|>' + '\n'}}{% endfor %}" +
  "{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}";

/** Byte-level BPE spells each byte as a printable character. */
function byteTokens() {
  let extra = 256;
  const isPrintable = (byte) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  return Array.from({ length: 256 }, (_, byte) => String.fromCharCode(isPrintable(byte) ? byte : extra++));
}

function safetensors(tensors) {
  let offset = 0;
  const header = { __metadata__: { format: "pt" } };
  const data = Object.entries(tensors).map(([name, [shape, valueAt]]) => {
    const width = shape.at(-1);
    const floats = Float32Array.from({ length: shape.reduce((a, b) => a * b) }, (_, i) =>
      valueAt(Math.floor(i / width), i % width),
    );
    const bytes = Buffer.from(Uint16Array.from(new Uint32Array(floats.buffer), (bits) => bits >>> 16).buffer);
    header[`${name}.weight`] = { dtype: "BF16", shape, data_offsets: [offset, offset + bytes.length] };
    offset += bytes.length;
    return bytes;
  });
  const json = Buffer.from(JSON.stringify(header));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer), json, ...data]);
}

export function toyModelFiles() {
  const tokens = [...SPECIAL, ...byteTokens(), "zz"];
  const follows = ["o", "k", "<|im_end|>"];
  const state = (token) => follows.indexOf(token) + 1;
  const [ones, zeros] = [
    [[WIDTH], () => 1],
    [[WIDTH, WIDTH], () => 0],
  ];
  const layer = [
    "self_attn.q_proj",
    "self_attn.k_proj",
    "self_attn.v_proj",
    "self_attn.o_proj",
    "mlp.gate_proj",
    "mlp.up_proj",
    "mlp.down_proj",
  ];
  const json = (value) => Buffer.from(JSON.stringify(value));
  return {
    "config.json": json({
      model_type: "llama",
      hidden_size: WIDTH,
      intermediate_size: WIDTH,
      max_position_embeddings: 1024,
      num_attention_heads: 1,
      num_key_value_heads: 1,
      num_hidden_layers: 1,
      rms_norm_eps: 1e-5,
      rope_theta: 10000,
      vocab_size: tokens.length,
      bos_token_id: 1,
      eos_token_id: 2,
    }),
    "tokenizer.json": json({
      added_tokens: SPECIAL.map((content, id) => ({ id, content })),
      pre_tokenizer: { pretokenizers: [{ type: "Digits" }, { type: "ByteLevel" }] },
      model: { vocab: Object.fromEntries(tokens.map((token, id) => [token, id])), merges: ["z z"] },
    }),
    "tokenizer_config.json": json({ chat_template: TEMPLATE }),
    "model.safetensors": safetensors({
      "model.embed_tokens": [[tokens.length, WIDTH], (row, column) => (column === state(tokens[row]) ? -0.5 : 0)],
      lm_head: [[tokens.length, WIDTH], (row, column) => (follows[column] === tokens[row] ? -3 : 0)],
      "model.norm": ones,
      "model.layers.0.input_layernorm": ones,
      "model.layers.0.post_attention_layernorm": ones,
      ...Object.fromEntries(layer.map((name) => [`model.layers.0.${name}`, zeros])),
    }),
  };
}
