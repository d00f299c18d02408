import { scoreReply } from "#core/checks";

/**
 * Scores a reply from 0 to 1 with Darwin's own code, and words its failures as Darwin's editor reads them.
 * An empty reply, which Darwin leaves unscored, gets 0 here so that no skill can gain by silence.
 * @param {import("./tasks.js").Assertion[]} assertions
 * @param {string} reply
 */
export function mark(assertions, reply) {
  const failed = scoreReply(assertions, reply).flatMap(({ id, result, reason }, index) =>
    result === "pass" ? [] : [{ id, feedback: `${assertions[index]?.check} No: ${reason}` }],
  );
  return { score: 1 - failed.length / assertions.length, failed };
}
