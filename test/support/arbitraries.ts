import fc from "fast-check";

export const SEEDED = { seed: 20260330, numRuns: 300 };

const PIECES = [
  ...[
    "\n",
    "\n\n",
    " ",
    "  ",
    "    ",
    "\t",
    "# ",
    "## ",
    "### Error",
    "---",
    "===",
    "```",
    "~~~",
    "`",
    "- ",
    "1. ",
    "> ",
    "|",
  ],
  ...[
    "<!--",
    "-->",
    "<script>",
    "<a",
    "![",
    "\\",
    "\\\\",
    "**",
    "(A)",
    "[DARWIN: other]",
    "- Error: ",
    "- Fix/Rule: ",
    "$&",
  ],
  ...["2026-01-01: ", "word", "é", "🌱", "<!-- darwin v1 id=r-000000000000 -->"],
];

/** Text made of the pieces that Markdown and Darwin give a meaning to. */
export const awkwardText = fc
  .array(fc.constantFrom(...PIECES), { maxLength: 14, size: "max" })
  .map((parts) => parts.join(""));
