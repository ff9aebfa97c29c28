/** One escaper for each output format. Names come from servers and files that others write. */

import { printable, printableLines } from "../../support/printable.ts";

export function asJson(value: unknown): string {
  return printableLines(JSON.stringify(value, null, 2));
}

/** A spreadsheet runs a cell that starts like a formula. */
export function forCsv(text: string): string {
  const cell = printable(text).replace(/^\s*[=+\-@]/, "'$&");
  return /[",;]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

/** A code span, in which nothing is markup, a link or a mention. It is safe in a table's cell too. */
export function forMarkdown(text: string): string {
  const encoded = printable(text).replace(
    /[^\p{L}\p{N} ,.()%/-]/gu,
    (character) => `&#${character.codePointAt(0)};`,
  );
  return `<code>${encoded}</code>`;
}

/** A block whose fence is longer than any run of backticks inside. */
export function fenced(lines: readonly string[]): string[] {
  const runs = lines.flatMap((line) => line.match(/`{3,}/g) ?? []);
  const fence = "`".repeat(runs.reduce((longest, run) => Math.max(longest, run.length + 1), 3));
  return [fence, ...lines.map(printable), fence];
}

export function forMermaid(text: string): string {
  return `"${printable(text).replace(/[^\p{L}\p{N} ,._@/-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
}

export function forHcl(text: string): string {
  return `"${printable(text.replace(/["\\]/g, "\\$&").replace(/([$%])\{/g, "$1$1{"))}"`;
}
