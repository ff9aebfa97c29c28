/**
 * The vendor's own tools wait a minute for a write to show. The second look is short, as an edit that was
 * really made by hand within that minute costs all of it.
 */
export const LAG = { ms: 60_000, hiddenMs: 0, secondLookMs: 1_500 } as const;
