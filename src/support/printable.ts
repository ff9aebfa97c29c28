/** Controls, line separators, and the marks that reorder text or hide in it. */
const INVISIBLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}\u200b\ufeff]/gu;

/** One line that a terminal shows as it is. Names come from servers and files that others write. */
export function printable(text: string): string {
  return text.replace(
    INVISIBLE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function printableLines(text: string): string {
  return text.split("\n").map(printable).join("\n");
}
