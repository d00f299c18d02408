// Scripted, for the short run: their scores say nothing of any optimiser.

/** @param {string} text */
const quotesIn = (text) => [...new Set([...text.matchAll(/"([^"\n]+)"/g)].map(([, quote]) => quote))];

/** @param {string} text @returns {import("./models.js").Reply} */
const replyOf = (text) => ({ text, capped: false, promptTokens: 1, replyTokens: 1 });

/** Repeats the phrases that its skill quotes. @type {import("./models.js").Generate} */
export const scriptedAgent = async ({ system }) => replyOf([...quotesIn(system), "Here is the answer."].join(" "));

/** Gives Darwin the same edit each time. @type {import("./models.js").Generate} */
export const scriptedEditor = async () =>
  replyOf(JSON.stringify({ diagnosis: "It never greets.", add: ['Open with "Hello" and offer a "ticket".'] }));
