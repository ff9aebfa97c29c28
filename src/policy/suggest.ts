import { closest, distance } from "fastest-levenshtein";

/** What to say of a word that is none of `known`. */
export function suggestion(word: string, known: readonly string[]): string {
  if (known.length === 0) return "There are none.";
  const typed = word.trim().toLowerCase();
  const nearest = closest(typed, known);
  const isNear = distance(typed, nearest) <= Math.max(2, nearest.length / 3);
  return isNear ? `Did you mean ${nearest}?` : `Use one of: ${known.join(", ")}.`;
}
