import type { Records, RecordWrite } from "#core/base";
import { ruleId } from "#core/formats";
import { type Correction, type Rule, rules } from "#core/records";
import { remembering } from "#core/text";
import { FailureIndex, topicsIn } from "./incidents.js";
import { clausesOf, meaningOf } from "./meaning.js";

const meaningIn = remembering((text) => meaningOf(clausesOf(text)) ?? "");

/** All of a team's rules in memory, found by what they say. Changes reach the store only through `takeWrites`. */
export class RuleBook {
  private readonly byId = new Map<string, Rule>();
  private readonly versions = new Map<string, number>();
  private readonly seen = new Set<string>();
  private readonly changed = new Set<string>();
  private readonly byWording = new Map<string, string>();
  private readonly byCorrection = new Map<string, string>();
  private readonly failures = new FailureIndex();

  static async open(records: Records): Promise<RuleBook> {
    const rows = (await rules.list(records)).sort((a, b) => a.value.createdAt.localeCompare(b.value.createdAt));
    const book = RuleBook.of(rows.map(({ value }) => value));
    for (const { id, version } of rows) book.versions.set(id, version);
    return book;
  }

  /** Takes rules oldest first. Such a book has no record versions, so its changes can't be stored. */
  static of(all: readonly Rule[]): RuleBook {
    const book = new RuleBook();
    for (const rule of all) {
      book.index(rule);
      if (rule.status !== "latent") book.seen.add(rule.id);
      // Only a rule that was rebuilt from LEARNINGS.md can list a correction that is still to be learned.
      if (rule.alreadyCounted > 0) for (const each of rule.corrections) book.byCorrection.set(each, rule.id);
    }
    return book;
  }

  /** Oldest first. */
  get all(): Rule[] {
    return [...this.byId.values()];
  }

  get unwritten(): number {
    return this.changed.size;
  }

  get(id: string | undefined): Rule | undefined {
    return id === undefined ? undefined : this.byId.get(id);
  }

  /** Whether anyone may have read the rule before the book was opened. */
  wasSeen(id: string): boolean {
    return this.seen.has(id);
  }

  /** The rule that has, or has had, these words or others that mean just the same. */
  saying(text: string): Rule | undefined {
    const id = ruleId(text);
    return this.get(id) ?? this.get(this.byWording.get(id) ?? this.byWording.get(meaningIn(text)));
  }

  /** The rule that a correction repeats with this text. A tool failure is known again by what it is about. */
  repeatedBy(correction: Correction, text: string): Rule | undefined {
    const counted = correction.source === "scoring" ? undefined : this.counting(correction);
    const known = this.saying(text) ?? counted;
    return known ?? (correction.source === "incident" ? this.get(this.failures.find(topicsIn(correction))) : undefined);
  }

  counting({ id }: Correction): Rule | undefined {
    return this.get(this.byCorrection.get(id));
  }

  set(rule: Rule): void {
    this.index(rule);
    this.changed.add(rule.id);
  }

  /** They fail if another writer has changed one of these rules since the book was opened. */
  takeWrites(): RecordWrite[] {
    const writes = [...this.changed].flatMap((id) => {
      const [rule, version] = [this.byId.get(id), this.versions.get(id)];
      this.versions.set(id, (version ?? 0) + 1);
      return rule ? rules.put(id, rule, version === undefined ? undefined : { version }) : [];
    });
    this.changed.clear();
    return writes;
  }

  private index(rule: Rule): void {
    const { id, text, wordings, topics } = rule;
    const isReworded = this.byId.get(id)?.text !== text;
    this.byId.set(id, rule);
    const keys = isReworded && text !== "" ? [ruleId(text), meaningIn(text) || id] : [];
    for (const key of [...keys, ...wordings]) if (key !== id && !this.byWording.has(key)) this.byWording.set(key, id);
    this.failures.set(id, topics);
  }
}
