import { posix } from "node:path";
import type { Edit } from "../traces/trace.js";
import { gitArguments } from "./git-commands.js";
import { printedBy, programOf } from "./programs.js";
import { type Command, pathFrom } from "./shell.js";

/** The files that a command plainly writes or deletes, by their paths from where its script started. */
export function editsBy({ words, input, redirects, folder }: Command): Edit[] {
  const printed = printedBy(words, input) ?? "";
  const edits = [
    ...redirects.map(({ path, isStandardOutput }) => ({ path, added: isStandardOutput ? printed : "" })),
    ...changedBy(words).map((path) => ({ path, added: printed })),
  ];
  return edits.flatMap(({ path, added }) =>
    path === "" || /^(?:\/dev\/|>\()/.test(path)
      ? []
      : { path: pathFrom(folder, path).replace(/(?<=.)\/$/, ""), added },
  );
}

function changedBy(words: readonly string[]): string[] {
  const git = gitArguments(words);
  const isGitEdit = (git[0] === "rm" && !git.includes("--cached")) || git[0] === "mv";
  const [program, ...args] = isGitEdit ? git : [programOf(words), ...words.slice(1)];
  switch (program) {
    case "rm":
    case "unlink":
    case "tee":
      return operandsOf(args);
    case "touch":
    case "truncate":
      return operandsOf(args, /^-[dtrs]$/);
    case "cp":
    case "mv": {
      const sources = operandsOf(args, /^-t$/);
      const folder = args.includes("-t") ? args[args.indexOf("-t") + 1] : undefined;
      const target = folder ?? sources.pop() ?? "";
      const isFolder = folder !== undefined || sources.length > 1 || /(?:^|\/)\.{0,2}$/.test(target);
      const made = sources.map((source) => (isFolder ? posix.join(target, posix.basename(source)) : target));
      return program === "mv" ? [...sources, ...made] : made;
    }
    case "sed":
    case "gsed":
    case "perl": {
      if (!args.some((arg) => /^(?:-[Enrsuzpl0]*i|--in-place)/.test(arg))) return [];
      const givesScript = /^(?:-[Enrpl0]*[ef]|--expression|--file)$/;
      // macOS's sed takes the backup's suffix as a word of its own, which is mostly empty.
      const files = operandsOf(args, givesScript).filter((arg) => !/^(?:\.bak)?$/.test(arg));
      return args.some((arg) => givesScript.test(arg.split("=")[0] ?? "")) ? files : files.slice(1);
    }
    case "dd":
      return args.flatMap((arg) => (arg.startsWith("of=") ? arg.slice(3) : []));
    default:
      return [];
  }
}

/** The words that are neither an option nor the value of a `valued` one. */
function operandsOf(args: readonly string[], valued?: RegExp): string[] {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  return args.filter((arg, index) => index > end || !(arg.startsWith("-") || valued?.test(args[index - 1] ?? "")));
}
