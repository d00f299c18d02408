import { onTestFinished } from "vitest";

/** Scripted: holds each of the agent's replies until the function that it gives is called. */
export function holdReplies(model) {
  const { agent } = model;
  let release: () => void;
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  model.agent = (...asked) => released.then(() => agent(...asked));
  onTestFinished(release);
  return release;
}

/** Scripted: a server that doesn't accept the key. */
export const badKey = () => ({ status: 401 });
