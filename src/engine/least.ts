/**
 * A subset of `candidates` that suffices and from which nothing more can be left out, or undefined if even
 * all of them do not. Earlier candidates are left out first, so list the least welcome ones first.
 */
export function leastOf<T>(
  candidates: readonly T[],
  suffices: (chosen: readonly T[]) => boolean,
): readonly T[] | undefined {
  if (!suffices(candidates)) return undefined;
  return candidates.reduce((chosen, candidate) => {
    const without = chosen.filter((other) => other !== candidate);
    return suffices(without) ? without : chosen;
  }, candidates);
}
