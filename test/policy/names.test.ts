import fc from "fast-check";
import { expect, test } from "vitest";
import { ref } from "../../src/engine/model.ts";
import {
  escaped,
  intersect,
  matches,
  objectText,
  type Pattern,
  parsePrincipal,
  parseSelector,
  selectorOf,
} from "../../src/policy/names.ts";

const kinds = {
  one: { description: "", parts: ["name"] },
  two: { description: "", parts: ["a", "b"] },
  path: { description: "", parts: ["root", "path"], separator: "/", nests: true },
} as const;
const name = fc.string({ unit: fc.constantFrom(..."a.*\\/ :\n"), minLength: 1, maxLength: 6 });
const text = fc.string({ unit: fc.constantFrom("a", "b"), maxLength: 2 });
const pattern = fc
  .array(text, { minLength: 1, maxLength: 3 })
  .map(([head, ...rest]): Pattern => [head, ...rest]);
const seeded = { seed: 6, numRuns: 2000 };

test("any name that is printed reads back as itself", () => {
  const property = fc.property(name, name, (a, b) => {
    for (const object of [ref("one", a), ref("two", a, b), ref("path", a), ref("path", a, b, a)]) {
      expect(parseSelector(objectText(object, { kinds }), { kinds })).toEqual(selectorOf(object));
    }
    expect(parsePrincipal(escaped(a), { principal: (same) => same })).toEqual([a]);
  });
  fc.assert(property, seeded);
});

test("patterns match as regular expressions do, and intersect when some name matches both", () => {
  const all = Array.from({ length: 2 ** 9 }, (_, n) =>
    (n + 1).toString(2).slice(1).replace(/0/g, "a").replace(/1/g, "b"),
  );
  const matching = (pieces: Pattern) => {
    const expression = new RegExp(`^${pieces.join(".*")}$`);
    return all.filter((each) => expression.test(each));
  };
  const property = fc.property(pattern, pattern, (a, b) => {
    expect(all.filter((each) => matches(a, each))).toEqual(matching(a));
    expect(intersect(a, b)).toBe(matching(a).some((each) => matches(b, each)));
  });
  fc.assert(property, { ...seeded, numRuns: 300 });
});
