/** How long a server asks to be left alone, in milliseconds. Undefined if it doesn't say. */
export function retryAfter(header: (name: string) => string | null | undefined): number | undefined {
  const [milliseconds, value] = [header("retry-after-ms") ?? "", header("retry-after") ?? ""];
  const isNumber = (text: string): boolean => /^\d+(?:\.\d+)?$/.test(text);
  if (isNumber(milliseconds)) return Number(milliseconds);
  if (isNumber(value)) return Number(value) * 1000;
  // A date is on the server's clock, which may not agree with this machine's.
  const wait = Date.parse(value) - (Date.parse(header("date") ?? "") || Date.now());
  return wait > 0 ? wait : undefined;
}
