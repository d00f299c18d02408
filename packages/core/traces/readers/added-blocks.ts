/** How Darwin's words start when it sends an agent back. Some clients hand them on as if a person had typed them. */
export const SENT_BACK = "Darwin: this turn isn't finished";

const ADDED_BLOCK = /<(system-reminder|hook_context|session_context|ide_[a-z_]{1,40})>/g;

/**
 * Parts a person's words from the blocks that their client put among them.
 * A tag that is never closed is the person's own mention of it, unless the text starts with it.
 */
export function splitAddedBlocks(text: string): { typed: string; added: string[] } {
  const added: string[] = [];
  let [kept, from] = ["", 0];
  for (const { index, 1: tag } of text.matchAll(ADDED_BLOCK)) {
    if (index < from) continue;
    const end = text.indexOf(`</${tag}>`, index);
    if (end < 0 && index === 0) return { typed: "", added: [text] };
    if (end < 0) break;
    kept += text.slice(from, index);
    from = end + `</${tag}>`.length;
    added.push(text.slice(index, from));
  }
  return { typed: (kept + text.slice(from)).trim(), added };
}

/** For a tool's result, whose end may be cut off within such a block. */
export function beforeAddedBlocks(text: string): string {
  const start = text.search(ADDED_BLOCK);
  return start < 0 ? text : text.slice(0, start);
}

export function withoutAddedBlocks(text: string): string {
  return splitAddedBlocks(text).typed;
}
