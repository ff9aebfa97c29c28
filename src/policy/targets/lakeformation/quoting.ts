/** The names inside a privilege's brackets or a tag expression. One that holds punctuation is in double quotes. */

export const WORD = String.raw`\s*(?:"(?:[^"]|"")*"\s*|[^"=&|,()\s][^"=&|,()]*)`;

export function quoted(name: string): string {
  return /^[^"=&|,()\s]([^"=&|,()]*[^"=&|,()\s])?$/.test(name) ? name : `"${name.replaceAll('"', '""')}"`;
}

export function wordsIn(text: string): string[] {
  return (text.match(new RegExp(WORD, "g")) ?? [])
    .map((word) => word.trim())
    .map((word) => (word.startsWith('"') ? word.slice(1, -1).replaceAll('""', '"') : word));
}
