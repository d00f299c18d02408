import { HIDDEN, scrub } from "#core/text";
import { keptStart } from "#core/traces";
import { isRow, stringOf } from "#core/traces/readers";

/** These two count bytes, so that a part fits in a record. */
const LARGEST_PART = 220_000;
const LONGEST_TEXT = 100_000;
const LONGEST_NAME = 300;
/** What a value costs besides its text, so that a part holds only so many. */
const OVERHEAD = 8;
const DEEPEST_VALUE = 32;
/** Of a field that may be a secret by its name. */
const LONGEST_KEY = 64;
const LONGEST_SECRET = 1000;
const MOST_KNOWN = 50_000;

/** Masks the texts of one part, until that is full. */
export class Masker {
  isWhole = true;
  private room: number;

  /** `known` has the texts that were masked before. */
  constructor(
    private readonly known: Map<string, string>,
    private readonly size = LARGEST_PART,
  ) {
    this.room = size;
  }

  get isFull(): boolean {
    return this.room <= 0;
  }

  /** Counts what another masked as if it were masked here. */
  include(other: Masker): void {
    this.room -= other.size - other.room;
    this.isWhole &&= other.isWhole;
  }

  text(raw: string): string {
    const [size, limit] = [Buffer.byteLength(raw), Math.max(0, Math.min(LONGEST_TEXT, this.room))];
    this.room -= Math.min(size, limit) + OVERHEAD;
    if (size <= limit) return this.masked(raw);
    this.isWhole = false;
    return keptStart(raw, Math.floor((limit * raw.length) / size));
  }

  name(raw: unknown): string | null {
    const text = typeof raw === "number" ? String(raw) : stringOf(raw);
    if (text === undefined) return null;
    this.room -= Math.min(text.length, LONGEST_NAME) + OVERHEAD;
    return text.length > LONGEST_NAME / 2 ? keptStart(text, LONGEST_NAME) : this.masked(text);
  }

  /** Each text in it is masked by itself, so it stays valid JSON. What has no room is left out. */
  value(raw: unknown): unknown {
    const spare = Math.max(0, this.room - LONGEST_TEXT);
    this.room -= spare;
    const value = this.within(raw, "", 0);
    this.room += spare;
    return value;
  }

  private within(raw: unknown, key: string, depth: number): unknown {
    if (typeof raw === "string" || typeof raw === "number") return this.field(raw, key);
    this.room -= OVERHEAD;
    if (!isRow(raw) && !Array.isArray(raw)) return raw === true || raw === false ? raw : null;
    const kept: [string, unknown][] = [];
    for (const [name, each] of Array.isArray(raw) ? raw.entries() : Object.entries(raw)) {
      if (this.isFull || depth >= DEEPEST_VALUE) {
        this.isWhole = false;
        break;
      }
      const label = typeof name === "string" ? this.text(name) : key;
      kept.push([label, this.within(each, label, depth + 1)]);
    }
    return Array.isArray(raw) ? kept.map(([, each]) => each) : Object.fromEntries(kept);
  }

  /** Only its key may show that a value is a password or a phone number. */
  private field(raw: string | number, key: string): string | number {
    const text = this.text(String(raw));
    if (text !== String(raw)) return text;
    if (key === "" || text.length > LONGEST_SECRET) return raw;
    const label = `"${key.slice(-LONGEST_KEY)}": "`;
    const labelled = this.masked(`${label}${text}"`);
    if (labelled === `${label}${text}"`) return raw;
    return labelled.startsWith(label) && labelled.endsWith('"') ? labelled.slice(label.length, -1) : HIDDEN;
  }

  private masked(raw: string): string {
    const known = this.known.get(raw);
    if (known !== undefined) return known;
    const text = scrub(raw);
    if (this.known.size < MOST_KNOWN) this.known.set(raw, text);
    return text;
  }
}
