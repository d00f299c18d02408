// Whose chats OpenClaw's hook may read. The gateway loads this file too, so it must stay light.
import { rowOf, stringOf } from "#core/traces/readers";

/** OpenClaw's own web chat, which only someone with the gateway's credential can use. */
export const WEB_CHAT = "webchat";

/** An owner is "channel:id", or a phone number. A wildcard or a bare name could be anyone's. */
export function isOneSender(owner: string): boolean {
  return /^(?:[\w-]+:[^\s*]+|\+\d{6,})$/.test(owner);
}

export function ownersIn(config: unknown): string[] {
  const listed = rowOf(rowOf(config).commands).ownerAllowFrom;
  return Array.isArray(listed) ? listed.flatMap((owner) => stringOf(owner)?.trim() ?? []).filter(isOneSender) : [];
}

/** By the ids that the channel vouches for, and never by a name or by anything in the message. */
export function isFromOwner(owners: readonly string[], context: Readonly<Record<string, unknown>>): boolean {
  const channel = stringOf(context.channelId)?.toLowerCase();
  const { senderId, senderE164 } = rowOf(context.metadata);
  const ids = [typeof senderId === "number" ? String(senderId) : stringOf(senderId), stringOf(senderE164)];
  return owners.some((owner) => {
    if (owner === WEB_CHAT) return channel === WEB_CHAT;
    if (owner.startsWith("+")) return owner === senderE164;
    const colon = owner.indexOf(":");
    return owner.slice(0, colon).toLowerCase() === channel && ids.includes(owner.slice(colon + 1));
  });
}
