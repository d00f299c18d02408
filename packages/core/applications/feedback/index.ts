// Scores on traces, and the proposals that low ones lead to.

export {};
