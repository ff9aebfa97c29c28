import { type Point, type Target, WORK_NAMES, type Work } from "./case.ts";
import type { Figures } from "./measure.ts";
import { keyOf } from "./select.ts";

export interface Verdict {
  readonly target: string;
  readonly result: "met" | "missed" | "not measured";
}

/** Everything in a row comes from one run of the benchmark. */
export interface Row extends Point {
  readonly name: string;
  readonly unit: string;
  readonly work: Work;
  readonly machine: string;
  readonly figures: readonly Figures[];
  readonly verdicts: readonly Verdict[];
}

type Measured = Pick<Row, "figures">;

export const ours = ({ figures }: Measured): Figures | undefined =>
  figures.find(({ kind }) => kind === "grantwise");

export const baseline = ({ figures }: Measured): Figures | undefined =>
  figures.find(({ kind }) => kind === "vendor" || kind === "replay");

const over = (a?: number, b?: number): number | undefined => (a && b ? a / b : undefined);

/** The baseline's time over ours. It is a lower bound if the baseline was stopped. */
export function speedup(row: Measured): number | undefined {
  return ours(row)?.stopped ? undefined : over(baseline(row)?.seconds, ours(row)?.seconds);
}

/** `tenth` is the same work at a tenth of the size. */
export function judge(target: Target, row: Measured, tenth?: Measured): Verdict[] {
  const [mine, theirs, small] = [ours(row), baseline(row), tenth && ours(tenth)];
  const verdicts: Verdict[] = [];
  const add = (text: string, holds: boolean | undefined): void => {
    const known = mine?.failure || mine?.stopped ? false : holds;
    verdicts.push({ target: text, result: known === undefined ? "not measured" : known ? "met" : "missed" });
  };
  const atMost = (limit: number | undefined, text: string, value: number | undefined): void => {
    if (limit !== undefined) add(`≤ ${limit}${text}`, value === undefined ? undefined : value <= limit);
  };
  if (target.speedup !== undefined) {
    const ratio = speedup(row);
    const holds = ratio === undefined ? undefined : ratio >= target.speedup;
    add(`≥ ${Number(target.speedup.toFixed(2))}x`, theirs?.stopped ? holds || undefined : holds);
  }
  atMost(target.peakMiB, " MiB", mine?.peakMiB);
  atMost(target.memoryShare, " of its memory", over(mine?.peakMiB, theirs?.peakMiB));
  atMost(target.requests, " requests", mine?.requests);
  atMost(target.growth, "x the time of a tenth", over(mine?.seconds, small?.seconds));
  atMost(target.growth, "x the memory of a tenth", over(mine?.peakMiB, small?.peakMiB));
  return verdicts;
}

export const identity = (row: Point & Pick<Row, "name" | "work">): string =>
  `${row.name} ${row.work} ${keyOf(row)}`;

/** A fresh row replaces an old one whole, so that no ratio mixes two runs. */
export function merge(old: readonly Row[], fresh: readonly Row[]): Row[] {
  return [...new Map([...old, ...fresh].map((row) => [identity(row), row])).values()].sort(
    (a, b) =>
      a.name.localeCompare(b.name, "en") ||
      a.shape.localeCompare(b.shape, "en") ||
      a.size - b.size ||
      a.delayMs - b.delayMs ||
      WORK_NAMES.indexOf(a.work) - WORK_NAMES.indexOf(b.work),
  );
}
