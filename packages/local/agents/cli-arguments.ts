import type { Word } from "unbash";

/** The given options with their values, as the user wrote them. `values` says which values to keep. */
export function optionsIn(args: readonly Word[], names: readonly string[], values = /^/): string[] {
  return args.flatMap(({ text, value }, index) => {
    const next = args[index + 1];
    if (names.includes(value)) return next && values.test(next.value) ? [text, next.text] : [];
    const joined = names.find((name) => value.startsWith(name.length === 2 ? name : `${name}=`));
    return joined && values.test(value.slice(joined.length).replace(/^=/, "")) ? [text] : [];
  });
}

export function switchesIn(args: readonly Word[], names: readonly string[]): string[] {
  return args.map(({ value }) => value).filter((value) => names.includes(value));
}
