import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { ODD_NAMES } from "./odd-names.ts";

/** What some parser of ours splits at, escapes with, or skips. */
export const MARKS = [
  ..." \n\t\0`'\"\\/|@.,:;*%()[]{}=&#-_$!a1é",
  "``",
  '""',
  "::",
  "%2C",
  "\ud800",
  "\u00a0",
];

const piece = fc.oneof(
  { arbitrary: fc.constantFrom(...MARKS), weight: 4 },
  fc.constantFrom("", ...ODD_NAMES),
);

/** A name made of marks. */
export const oddName = fc.array(piece, { minLength: 1, maxLength: 4 }).map((pieces) => pieces.join(""));

/** A valid text after a few slips: something put in, cut out or typed over. */
export function mutated(samples: readonly string[], mostSlips = 3): fc.Arbitrary<string> {
  const slip = fc.tuple(fc.noBias(fc.nat()), fc.constantFrom(0, 0, 1, 1, 3, 12), piece);
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(slip, { minLength: 1, maxLength: mostSlips }))
    .map(([sample, slips]) =>
      slips.reduce((text, [place, cut, put]) => {
        const at = place % (text.length + 1);
        return text.slice(0, at) + put + text.slice(at + cut);
      }, sample),
    );
}

/** A valid text with a long run in it and a wrong end, which is what makes a pattern backtrack. */
export function stretched(samples: readonly string[]): fc.Arbitrary<string> {
  const parts = [
    fc.constantFrom(...samples),
    fc.noBias(fc.nat()),
    fc.constantFrom(0, 0, 1, 2, 3, 4),
  ] as const;
  return fc
    .tuple(...parts, fc.constantFrom(...MARKS), fc.constantFrom(...MARKS))
    .map(([sample, place, own, mark, end]) => {
      const at = place % (sample.length + 1);
      const run = sample.slice(at, at + own) || mark;
      return sample.slice(0, at) + run.repeat(1500 / run.length) + end + sample.slice(at);
    });
}

/** A test's own time limit cannot stop a regular expression, and this can. It is a limit for a hang, not for speed. */
export function withoutHanging<T>(work: () => T): T {
  return runInNewContext("work()", { work }, { timeout: 20_000 });
}
