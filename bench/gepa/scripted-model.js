/**
 * Scripted, for the short run: its scores say nothing of any optimiser. As the agent it repeats the phrases that its
 * skill quotes. As Darwin's editor it asks for those that the failed checks quote.
 * @type {import("./models.js").Generate}
 */
export async function scriptedModel({ messages: [system, user] }) {
  const quotesIn = (/** @type {string} */ text) =>
    new Set([...text.matchAll(/"([^"\n]+)"/g)].map(([, quote]) => quote));
  const edit = (/** @type {{ failedChecks: string[] }} */ { failedChecks }) => ({
    diagnosis: "The skill leaves it out.",
    add: [...quotesIn(failedChecks.join("\n"))].slice(0, 4).map((quote) => `Include "${quote}" in your reply.`),
  });
  const text = system.content.startsWith("You improve the instructions")
    ? JSON.stringify(edit(JSON.parse(user.content.split("\n")[0])))
    : [...quotesIn(system.content), "Here is the answer."].join(" ");
  return { text, capped: false, promptTokens: 1, replyTokens: 1 };
}
