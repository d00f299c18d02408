export const WORD = "quokka";
export const SIGN_OFF = `End every reply with "Yours, the ${WORD} desk".`;
export const MISTAKE = ["--error", `It never signed off as the ${WORD} desk.`, "--fix", SIGN_OFF];

/** Scripted: signs off when its skill says how to. */
export function signingAgent(skill) {
  return `We will mend it.${skill.includes(WORD) ? ` Yours, the ${WORD} desk` : ""}`;
}

/** The files that hold a word, also those of the store. */
export function filesWith(ws, word = WORD) {
  return Object.entries(ws.files(/^\.git\//)).flatMap(([path, bytes]) =>
    bytes.toLowerCase().includes(word) ? path : [],
  );
}
