import fc from "fast-check";
import { expect, test } from "vitest";
import {
  covers,
  includes,
  minus,
  overlaps,
  select,
  union,
} from "../../../src/sandbox/lakeformation/selection.ts";

const named = ["a", "b", "c"];
const universe = [...named, "never named"];
const selection = fc
  .tuple(fc.constantFrom("only", "except"), fc.subarray(named))
  .map(([mode, names]) => select(mode, names));

test("column selections behave as sets", () => {
  const property = fc.property(selection, selection, (a, b) => {
    for (const name of universe) {
      expect(includes(union(a, b), name)).toBe(includes(a, name) || includes(b, name));
      expect(includes(minus(a, b), name)).toBe(includes(a, name) && !includes(b, name));
    }
    expect(covers(a, b)).toBe(universe.every((name) => includes(a, name) || !includes(b, name)));
    expect(overlaps(a, b)).toBe(universe.some((name) => includes(a, name) && includes(b, name)));
  });
  fc.assert(property, { seed: 1 });
});
