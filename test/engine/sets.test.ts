import fc from "fast-check";
import { expect, test } from "vitest";
import { bucketOf, bucketsAround, FactSet, Overlay } from "../../src/engine/fact-set.ts";
import { leastOf } from "../../src/engine/least.ts";
import { covers, type Fact, fact, ref } from "../../src/engine/model.ts";

const SEEDED = { seed: 1, numRuns: 200 };
const awkward = fc.constantFrom("", "a", "a,b", '"]', "b");
const refs = fc.array(awkward, { maxLength: 2 }).map((path) => ref("thing", ...path));
const facts = fc
  .tuple(refs, refs, fc.constantFrom("read", "write"), fc.record({ option: fc.boolean() }))
  .map((parts) => fact(...parts));
const scopes = fc.record({ on: refs, to: refs }, { requiredKeys: [] });
const keys = (some: Iterable<Fact>) => [...some].map(({ key }) => key).sort();

test("facts have the same key only if they are the same", () => {
  fc.assert(
    fc.property(facts, facts, (a, b) => {
      const parts = ({ on, to, name, option }: Fact) => JSON.stringify([on.path, to.path, name, option]);
      expect(a.key === b.key).toBe(parts(a) === parts(b));
    }),
    SEEDED,
  );
});

test("an overlay, looked up between edits, agrees with a plain map, and its edits are the difference", () => {
  const edits = fc.array(fc.tuple(fc.boolean(), facts, scopes), { maxLength: 40 });
  fc.assert(
    fc.property(fc.array(facts, { maxLength: 60 }), edits, (initial, script) => {
      const base = new FactSet(initial);
      const overlay = new Overlay(base);
      const model = new Map(initial.map((each) => [each.key, each]));
      for (const [index, [adds, fresh, scope]] of script.entries()) {
        const edited = (index % 2 === 0 && initial[index % 5]) || fresh;
        if (adds) model.set(edited.key, edited);
        else model.delete(edited.key);
        overlay[adds ? "add" : "remove"](edited);
        expect(keys(overlay.within(scope))).toEqual(
          keys([...model.values()].filter((each) => covers(scope, each))),
        );
      }
      expect(keys(overlay.adds)).toEqual(keys([...model.values()].filter((each) => !base.has(each))));
      expect(keys(overlay.removes)).toEqual(keys([...base].filter(({ key }) => !model.has(key))));
    }),
    SEEDED,
  );
});

test("a scope is filed among a fact's buckets exactly when it covers the fact", () => {
  fc.assert(
    fc.property(scopes, facts, (scope, each) => {
      expect(bucketsAround(each).includes(bucketOf(scope))).toBe(covers(scope, each));
    }),
    SEEDED,
  );
});

test("the least set suffices, and nothing more can be left out of it", () => {
  const candidates = [0, 1, 2, 3, 4, 5];
  fc.assert(
    fc.property(fc.array(fc.subarray([...candidates, 6]), { maxLength: 3 }), (routes) => {
      const suffices = (chosen: readonly number[]) =>
        routes.some((route) => route.every((each) => chosen.includes(each)));
      const least = leastOf(candidates, suffices);
      expect(least !== undefined && suffices(least)).toBe(suffices(candidates));
      for (const each of least ?? [])
        expect(suffices((least ?? []).filter((other) => other !== each))).toBe(false);
    }),
    SEEDED,
  );
});
