export type Say = (text: string) => void;

export function heading(text: string): string {
  return `\n==> ${text}`;
}

export function indented(text: string): string {
  return text.trimEnd().replace(/^(?=.)/gm, "    ");
}
