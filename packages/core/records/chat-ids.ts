import { z } from "zod";
import { contentId, type Records, type RecordWrite } from "#core/base";
import { Table } from "#core/store";
import { type Trace, typedIn } from "#core/traces";
import { chats } from "./chat.js";

/** For chats with no times: by all that a chat held when it was stored, its id. */
const byContent = new Table("chat-by-content", z.string());

/** Knows a chat again when its file has grown, moved or been copied. */
export class ChatIds {
  /** Those given out here, which may not be stored yet. */
  private readonly given = new Map<string, string>();

  constructor(private readonly records: Records) {}

  /** `writes` are to be stored with the chat. */
  async of(trace: Trace, madeAt: string): Promise<{ id: string; writes: RecordWrite[] }> {
    const { client, session, steps } = trace;
    const start = steps.find(({ at }) => at !== null)?.at;
    if (start) return { id: idAt(start, client, session ?? [start, steps.map(typedIn).find(Boolean)]), writes: [] };
    const keys = prefixKeys(trace);
    const whole = keys.at(-1) ?? contentId("x");
    const id = this.given.get(whole) ?? (await this.earlierCopy(keys)) ?? idAt(madeAt, whole);
    this.given.set(whole, id);
    return { id, writes: [byContent.overwrite(whole, id)] };
  }

  /** The chat that is this one, or that this one carries on. Two that only begin alike are two chats. */
  private async earlierCopy(keys: readonly string[]): Promise<string | undefined> {
    const longest = (await byContent.getMany(this.records, keys)).at(-1);
    const chat = longest && (await chats.find(this.records, longest.value));
    if (longest === undefined || chat === undefined) return undefined;
    const shared = keys.indexOf(longest.id) + 1;
    return shared === keys.length || shared === chat.copies.at(-1)?.steps ? chat.id : undefined;
  }
}

/** Ids sort by when their chats began. */
function idAt(time: string, ...parts: readonly unknown[]): string {
  return contentId(time.replace(/\D/g, "").slice(0, 14), ...parts);
}

/** For each step, a key of it and all before it. */
function prefixKeys({ steps }: Trace): string[] {
  let key = "";
  return steps.map(({ type, text }) => {
    key = contentId("x", key, type, text);
    return key;
  });
}
