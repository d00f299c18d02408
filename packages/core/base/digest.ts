import { z } from "zod";

const Listed = z.array(z.object({ id: z.string(), words: z.string(), verdict: z.string() }));

/** The week's account in short, for the team's webhook and the harvest report. */
export const Digest = z.object({
  counts: z.object({ cameBack: z.int(), stopped: z.int(), unknown: z.int(), waiting: z.int() }),
  cameBack: Listed.describe("The latest mistakes that came back."),
  stopped: Listed.describe("The latest that stopped."),
  waiting: z
    .array(z.object({ kind: z.string(), count: z.int() }))
    .describe("By kind alone, as the words of a proposal or a held rule are not for every reader."),
});
export type Digest = z.infer<typeof Digest>;

export function headlineOfDigest({ counts: { cameBack, stopped, unknown, waiting } }: Digest): string {
  return `Corrected mistakes: ${stopped} stopped, ${cameBack} came back, ${unknown} too early to tell. Waiting for a person: ${waiting}.`;
}

/** They hold users' words, which whoever shows them must escape. */
export function linesOfDigest({ cameBack, stopped, waiting }: Digest): { id: string | null; text: string }[] {
  return [
    ...cameBack.map(({ id, words, verdict }) => ({ id, text: `Came back: "${words}" ${verdict}` })),
    ...stopped.map(({ id, words, verdict }) => ({ id, text: `Stopped: "${words}" ${verdict}` })),
    ...waiting.map(({ kind, count }) => ({ id: null, text: `Waiting: ${kind} (${count})` })),
  ];
}
