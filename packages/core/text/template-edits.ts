import { variablesIn } from "./variables.js";

/** How an edit changes which variables a template has, as words that follow "It". Undefined if it doesn't. */
export function changeOfVariables(before: string, after: string): string | undefined {
  const [old, now] = [variablesIn(before), variablesIn(after)];
  const added = now.find((name) => !old.includes(name));
  if (added) return `adds {{${added}}}, which the application would not fill`;
  const dropped = old.find((name) => !now.includes(name));
  return dropped && `drops {{${dropped}}}, which the application fills`;
}

/** Whether a text says `{name}`, as Python's templates do, and never `{{name}}`. */
export function hasSingleBraces(text: string, name: string): boolean {
  return text.includes(`{${name}}`) && !text.includes(`{{${name}}}`) && !variablesIn(text).includes(name);
}
