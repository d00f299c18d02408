/** @param {number} value */
export const rounded = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

/** As Markdown. @param {string[]} header @param {(string | number)[][]} rows */
export function printTable(header, rows) {
  console.log(`\n| ${header.join(" | ")} |\n|${"---|".repeat(header.length)}`);
  for (const cells of rows) console.log(`| ${cells.join(" | ")} |`);
}
