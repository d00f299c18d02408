/** Something that a reply may have, and that a pattern can find. */
export interface Feature {
  id: string;
  /** Follows "Is it free of" or "Does it have". */
  words: string;
  pattern: string;
}

const LINE = "(^|\\n)[ \\t]*";

/** Each with the whole of how an instruction names it, in the singular. */
const FEATURES: [id: string, words: string, named: string, pattern: string][] = [
  ["emoji", "emoji", "emoji", "[\\u2600-\\u27BF]|[\\uD83C-\\uD83E][\\uDC00-\\uDFFF]"],
  ["exclamations", "exclamation marks", "exclamation(?: mark| point)?", "!(?![=\\[])"],
  ["em_dashes", "em dashes", "em[- ]?dashe?", "\\u2014"],
  ["semicolons", "semicolons", "semi-?colon", ";"],
  ["numbered_list", "a numbered list", "numbered (?:list|step)", `${LINE}\\d+[.)] `],
  ["bullets", "bullet points", "bullet(?: point|(?:ed)? list)?", `${LINE}[-*+\\u2022] `],
  ["lists", "lists", "list", `${LINE}([-*+\\u2022]|\\d+[.)]) `],
  ["headings", "headings", "(?:markdown )?heading", `${LINE}#{1,6} `],
  ["table", "a table", "(?:markdown )?table", "\\|\\s*:?-{3,}"],
  ["bold", "bold text", "bold(?: text)?", "\\*\\*\\S"],
  ["code_block", "a code block", "code (?:block|fence)", "```"],
  ["backticks", "backticks", "backtick", "`"],
  ["markdown", "Markdown", "markdown(?: formatting)?", `\\*\\*\\S|\`|${LINE}#{1,6} `],
  ["links", "links", "url|link", "https?://"],
  ["hashtags", "hashtags", "hashtag", "(^|\\s)#[A-Za-z]"],
  [
    "commit_hashes",
    "commit hashes",
    "(?:commit|git) (?:hashe?|sha|id)",
    "\\b(?=[a-f]*\\d)(?=\\d*[a-f])[0-9a-f]{7,40}\\b",
  ],
  ["email_addresses", "email addresses", "e-?mail addresse?", "[\\w.+-]@[\\w-]+\\.\\w"],
  ["apologies", "apologies", "apolog(?:y|ie|i[sz]e|i[sz]ing)", "\\b([Ss]orry|[Aa]polog)"],
  ["questions", "questions", "question(?: mark)?", "\\?(\\s|$)"],
  ["first_person", "the first person", "(?:the )?first[- ]person", "\\b(I|[Mm]y|[Ww]e|[Oo]ur)\\b"],
];

export function featureNamed(name: string): Feature | undefined {
  const found = FEATURES.find(([, , named]) => new RegExp(`^(?:an? |any )?(?:${named})s?$`).test(name));
  return found && { id: found[0], words: found[1], pattern: found[3] };
}
