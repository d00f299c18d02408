import { UnreadableError, withinTime } from "#core/base";

export function withinSeconds<T>(seconds: number, read: () => T): T {
  const done = withinTime(seconds * 1000, read);
  if (done === undefined) throw new UnreadableError(`it took more than ${seconds} s to read`);
  return done.value;
}
