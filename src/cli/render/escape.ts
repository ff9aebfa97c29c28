/** One escaper for each output format. Names come from servers and files that others write. */

/** Controls, line separators, and the marks that reorder text or hide in it. */
const INVISIBLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}\u200b\ufeff]/gu;

function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

export function forTerminal(text: string): string {
  return text.replace(INVISIBLE, unicodeEscape);
}

export function asJson(value: unknown): string {
  return JSON.stringify(value, null, 2).split("\n").map(forTerminal).join("\n");
}

/** A spreadsheet runs a cell that starts like a formula. */
export function forCsv(text: string): string {
  const cell = forTerminal(text).replace(/^\s*[=+\-@]/, "'$&");
  return /[",;]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

/** A code span, in which nothing is markup, a link or a mention. It is safe in a table's cell too. */
export function forMarkdown(text: string): string {
  const encoded = forTerminal(text).replace(
    /[^\p{L}\p{N} ,.()%/-]/gu,
    (character) => `&#${character.codePointAt(0)};`,
  );
  return `<code>${encoded}</code>`;
}

/** A block whose fence is longer than any run of backticks inside. */
export function fenced(lines: readonly string[]): string[] {
  const runs = lines.flatMap((line) => line.match(/`{3,}/g) ?? []);
  const fence = "`".repeat(runs.reduce((longest, run) => Math.max(longest, run.length + 1), 3));
  return [fence, ...lines.map(forTerminal), fence];
}

export function forMermaid(text: string): string {
  return `"${forTerminal(text).replace(/[^\p{L}\p{N} ,._@/-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
}

export function forHcl(text: string): string {
  return `"${forTerminal(text.replace(/["\\]/g, "\\$&").replace(/([$%])\{/g, "$1$1{"))}"`;
}
