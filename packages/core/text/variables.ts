// An application's skill is a template. This file imports nothing, since the client for applications uses it too.

const VARIABLE = /\{\{ *([A-Za-z_]\w*) *\}\}/g;

/** The names of a text's `{{variables}}`, each once, in the order in which they first appear. */
export function variablesIn(text: string): string[] {
  return [...new Set([...text.matchAll(VARIABLE)].map(([, name = ""]) => name))];
}

/** One that has no value stays as it is. A value is never searched for more variables. */
export function fillVariables(text: string, values: Readonly<Record<string, string>>): string {
  return text.replace(VARIABLE, (written, name: string) =>
    Object.hasOwn(values, name) ? (values[name] ?? "") : written,
  );
}
