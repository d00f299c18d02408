export const STANDING = ".agents/checklist.json";

export const PNPM_ONLY = {
  id: "pnpm_only",
  check: "Use pnpm, not npm.",
  type: "not-runs",
  value: ["npm", "npx"],
  enforce: "block",
};
export const TESTED = {
  id: "tested",
  fix: "Run the tests before you finish.",
  type: "runs-after-edits",
  value: "make test",
  enforce: "block",
};

export const checklist = (...assertions) => JSON.stringify({ assertions }, null, 2);
