import { type Model, sha256 } from "#core/base";
import { OF_END_USERS, type Table } from "#core/store";
import { persistently, type Team } from "#core/teams";

/** Whatever decides a model's answer, such as the two messages. Its JSON is part of the stored key. */
type Question = readonly unknown[];

interface Options<Entry> {
  /** Entries are shared only within this trial or research. */
  scope?: string;
  /** False for a stored failure that is worth another call. */
  isValid?: (entry: Entry) => boolean;
  /** The id of the trace whose text an answer may repeat, or of a trial with several. The entry goes when a trace does. */
  quotes?: string | undefined;
}

/** One model's stored answers of one kind, so that none is paid for twice. */
export class ReplyCache<Entry> {
  constructor(
    private readonly team: Team,
    private readonly model: Model,
    private readonly table: Table<Entry>,
    private readonly options: Options<Entry> = {},
  ) {}

  async get(question: Question): Promise<Entry | undefined> {
    const row = await this.table.get(this.team.records, this.keyOf(question));
    return row && this.options.isValid?.(row.value) !== false ? row.value : undefined;
  }

  /** The write outlasts a busy store, since the entry has been paid for. */
  put(question: Question, entry: Entry): Promise<void> {
    const write = this.table.overwrite(this.keyOf(question), entry);
    return persistently(this.team, () => this.team.records.transact([write]));
  }

  async getOrAsk(question: Question, ask: () => Promise<Entry>, shouldKeep = (_: Entry) => true): Promise<Entry> {
    const cached = await this.get(question);
    if (cached !== undefined) return cached;
    const entry = await ask();
    if (shouldKeep(entry)) await this.put(question, entry);
    return entry;
  }

  private keyOf(question: Question): string {
    const { scope = [], quotes } = this.options;
    const hash = sha256(JSON.stringify([...[scope].flat(), this.model.endpoint, this.model.name, ...question]));
    return quotes === undefined ? hash : `${OF_END_USERS}${quotes}#${hash}`;
  }
}
