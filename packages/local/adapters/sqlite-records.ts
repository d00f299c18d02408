import Database from "libsql";
import { z } from "zod";
import {
  ConflictError,
  DarwinError,
  FormatError,
  messageOf,
  type RecordKey,
  type RecordQuery,
  type Records,
  type RecordWrite,
  type StoredRecord,
} from "#core/base";
import {
  checkTransaction,
  DAMAGE_ADVICE,
  FORMAT_VERSION,
  holdsEndUsersWords,
  partitionKey,
  refuseNewerFormat,
} from "#core/store";

const BUSY_TIMEOUT_MS = 30_000;
/**
 * SQLite keeps up to 1,002 bytes of a row in its tree, where a split leaves copies that only a rebuild removes. The rest
 * is in pages of its own, which are zeroed when the row goes. This keeps end users' words out of the tree.
 */
const PADDING = " ".repeat(1002);
const Row = z.object({ id: z.string(), version: z.int(), body: z.string().transform((body) => body.trimStart()) });
const [RowIfAny, Rows] = [Row.optional(), z.array(Row)];

/**
 * One database file, which holds any number of teams. It is attached to an empty connection, and not opened as one:
 * libsql keeps a closed connection's files open and locked until its statements are garbage collected, while detaching
 * closes them at once.
 */
export class RecordsDatabase {
  private readonly database = new Database(":memory:");
  private readonly statements = new Map<string, Database.Statement>();

  constructor(path: string) {
    try {
      this.database.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
      this.database.prepare("ATTACH ? AS store").run(path);
      // What a deleted team wrote is overwritten, not just unlinked.
      this.database.exec("PRAGMA store.secure_delete = ON");
      const { user_version: format } = z
        .object({ user_version: z.int() })
        .parse(this.database.prepare("PRAGMA store.user_version").get());
      refuseNewerFormat(format, path);
      if (format === 0) this.create();
    } catch (error) {
      if (error instanceof DarwinError) throw error;
      throw new FormatError(`${path} can't be opened: ${messageOf(error)}. ${DAMAGE_ADVICE}`, { cause: error });
    }
  }

  forTeam(team: string): Records {
    return new SqliteRecords(this.database, this.statements, team);
  }

  /** Until this, what was deleted can still be read in the write-ahead log, or in a page that was split. */
  flushDeletions(): void {
    this.database.exec("VACUUM store");
    this.emptyLog();
  }

  /** It is quick at any size, and enough for end users' words. */
  emptyLog(): void {
    this.database.exec("PRAGMA store.wal_checkpoint(TRUNCATE)");
  }

  close(): void {
    if (!this.database.open) return;
    this.database.exec("DETACH store");
    this.database.close();
  }

  private create(): void {
    this.database.exec(`
      PRAGMA store.journal_mode = WAL;
      CREATE TABLE IF NOT EXISTS store.records (
        part TEXT NOT NULL, id TEXT NOT NULL, version INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (part, id)
      ) WITHOUT ROWID;
      PRAGMA store.user_version = ${FORMAT_VERSION};`);
  }
}

const COLUMNS = "SELECT id, version, body FROM records WHERE part = ?";
const SQL = {
  get: `${COLUMNS} AND id = ?`,
  ascending: `${COLUMNS} AND id >= ? AND id > ? ORDER BY id LIMIT ?`,
  descending: `${COLUMNS} AND id >= ? AND id < ? ORDER BY id DESC LIMIT ?`,
  put: "INSERT INTO records VALUES (?, ?, 1, ?) ON CONFLICT DO UPDATE SET version = version + 1, body = excluded.body",
  delete: "DELETE FROM records WHERE part = ? AND id = ?",
};

class SqliteRecords implements Records {
  constructor(
    private readonly database: Database.Database,
    private readonly statements: Map<string, Database.Statement>,
    private readonly team: string,
  ) {}

  async get(key: RecordKey): Promise<StoredRecord | undefined> {
    return this.read(key);
  }

  async query(
    collection: string,
    { from = "", descending, limit, cursor }: RecordQuery,
  ): Promise<{ items: StoredRecord[]; cursor?: string }> {
    const statement = this.prepared(descending ? SQL.descending : SQL.ascending);
    const after = cursor ?? (descending ? "\u{10ffff}" : "");
    const items = Rows.parse(statement.all(partitionKey(this.team, collection), from, after, limit));
    return items.length < limit ? { items } : { items, cursor: items.at(-1)?.id };
  }

  async transact(writes: readonly RecordWrite[]): Promise<void> {
    checkTransaction(writes);
    // Taking the write lock first keeps other processes out between the checks and the writes.
    this.database.exec("BEGIN IMMEDIATE");
    try {
      for (const write of writes) this.apply(write);
      this.database.exec("COMMIT");
    } catch (error) {
      if (this.database.inTransaction) this.database.exec("ROLLBACK");
      throw error;
    }
  }

  private apply({ collection, id, body, expect }: RecordWrite): void {
    if (expect !== "any" && expect !== (this.read({ collection, id })?.version ?? "absent")) {
      throw new ConflictError(`${collection} ${id} was changed by another writer.`);
    }
    const part = partitionKey(this.team, collection);
    if (body === null) this.prepared(SQL.delete).run(part, id);
    else this.prepared(SQL.put).run(part, id, holdsEndUsersWords(collection, id) ? PADDING + body : body);
  }

  private read({ collection, id }: RecordKey): StoredRecord | undefined {
    return RowIfAny.parse(this.prepared(SQL.get).get(partitionKey(this.team, collection), id));
  }

  private prepared(sql: string): Database.Statement {
    const statement = this.statements.get(sql) ?? this.database.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}
