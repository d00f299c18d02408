import type { z } from "zod";
import { sha256 } from "#core/base";
import { isRow, rowOf, stringOf } from "#core/traces/readers";
import type { ToolDefinition } from "./conversation.js";
import { readGenAi } from "./gen-ai.js";
import { labelsIn } from "./labels.js";
import { readLangfuse } from "./langfuse.js";
import { Masker } from "./masker.js";
import { readOpenInference } from "./open-inference.js";
import type { Item, Part } from "./part.js";
import { type RawItem, type Reading, structured } from "./reading.js";
import type { Attributes, Span } from "./span.js";
import { readVercel } from "./vercel.js";

/** The others' spans may have some of the GenAI conventions' attributes as well. */
const READERS = [readVercel, readOpenInference, readLangfuse, readGenAi];
const MOST_ITEMS = 2000;
const MOST_TOOLS = 200;

/**
 * Calls repeat the system prompt, the tools and the history, which are masked once a request. Its spans share their
 * resource, so these texts are seen by no other request, and go when it does.
 */
const MASKED = new WeakMap<Attributes, Map<string, string>>();

/** Undefined for a span that is not GenAI, unless it names a session or a skill. */
export function partOf(span: Span): Part | undefined {
  const known = MASKED.get(span.resource) ?? new Map<string, string>();
  MASKED.set(span.resource, known);
  const mask = new Masker(known);
  const reading = readingOf(span);
  const isLog = span.kind === "log";
  const labels = labelsIn(span.attributes, mask);
  if (span.traceId === "" || (!reading && (isLog || !labels))) return undefined;
  const { kind = "other", input = [], output = [], tools, agent } = reading ?? {};
  // In this order, a part that is too large loses its oldest messages, and nothing else.
  const content = {
    resourceLabels: labelsIn(span.resource, mask),
    output: keptItems(output, mask),
    system: keptItems(
      input.filter(({ type }) => type === "system"),
      mask,
    ),
    tools: keptTools(tools, mask),
    input: keptItems(
      input.filter(({ type }) => type !== "system"),
      mask,
    ),
  };
  const { system, ...kept } = content;
  return {
    traceId: span.traceId,
    // A span may have many log records, which have no ids of their own.
    key: isLog ? sha256(`${span.spanId} ${span.end} ${JSON.stringify(content)}`).slice(0, 24) : span.spanId,
    spanId: span.spanId,
    parentId: span.parentId,
    kind,
    isLog,
    start: Number((span.start || span.end) / 1000n),
    end: Number((span.end || span.start) / 1000n),
    service: mask.name(span.resource["service.name"]),
    agent: mask.name(agent),
    labels,
    ...kept,
    input: [...system, ...kept.input],
    isWhole: mask.isWhole && span.droppedAttributes === 0,
  };
}

function readingOf(span: Span): Reading | undefined {
  let plain: Reading | undefined;
  for (const read of READERS) {
    const reading = read(span);
    if (reading && reading.kind !== "other") return reading;
    plain ??= reading;
  }
  return plain;
}

function keptItems(items: readonly RawItem[], mask: Masker): Item[] {
  const kept: Item[] = [];
  for (const item of items.toReversed()) {
    if (item.type === "gap" || mask.isFull || kept.length >= MOST_ITEMS) mask.isWhole = false;
    else kept.push(keptItem(item, mask));
  }
  return kept.reverse();
}

function keptItem(item: Exclude<RawItem, { type: "gap" }>, mask: Masker): Item {
  if ("text" in item) return { type: item.type, text: mask.text(item.text) };
  const id = mask.name(item.id) ?? "";
  if (item.type === "call") {
    const input = mask.value(structured(item.input) || {});
    return { type: "call", id, name: mask.name(item.name) ?? "tool", input: isRow(input) ? input : { input } };
  }
  const value = mask.value(structured(item.value) ?? "");
  return { type: "result", id, text: typeof value === "string" ? value : JSON.stringify(value), isError: item.isError };
}

function keptTools(given: unknown, mask: Masker): z.infer<typeof ToolDefinition>[] {
  return [structured(given)]
    .flat()
    .slice(0, MOST_TOOLS)
    .flatMap((each) => {
      const outer = rowOf(structured(each));
      const tool = rowOf(outer.function ?? outer);
      const name = mask.name(tool.name);
      if (name === null) return [];
      const schema = rowOf(tool.parameters ?? tool.inputSchema ?? tool.input_schema);
      const description = mask.text(stringOf(tool.description) ?? "");
      return { name, description, parameters: rowOf(mask.value(schema.json ?? schema)) };
    });
}
