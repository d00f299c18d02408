// This file imports nothing, since the client for applications uses it too.

/** A key names its team, so it is all that a client needs. */
export function teamOfKey(apiKey: string): string | undefined {
  return /^dwn_([a-z\d-]{1,40})_[\da-f]{64}$/.exec(apiKey)?.[1];
}

/** Whether a key sent there would leave this machine unencrypted. */
export function isInTheClear({ protocol, hostname }: URL): boolean {
  return protocol === "http:" && !/^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
}
