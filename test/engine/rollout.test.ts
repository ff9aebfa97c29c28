import fc from "fast-check";
import { expect, test } from "vitest";
import { FactSet } from "../../src/engine/fact-set.ts";
import { Fault } from "../../src/engine/fault.ts";
import { type Fact, fact, ref } from "../../src/engine/model.ts";
import type { Platform } from "../../src/engine/platform.ts";
import { applyRollout } from "../../src/engine/rollout/apply.ts";
import { approvalOf } from "../../src/engine/rollout/approval.ts";
import { placeAll, previewRollout } from "../../src/engine/rollout/preview.ts";

const UNITS = ["x", "y", "z"];
const ALL = UNITS.flatMap((unit) =>
  ["ann", "bob", "operator"].flatMap((to) => ["read", "write"].map((name) => `${unit} ${to} ${name}`)),
);

function factOf(text: string): Fact {
  const [unit, to, name] = text.split(" ");
  return fact(ref("object", unit), ref("user", to), name);
}
const textOf = ({ on, to, name }: Fact) => `${on.path[0]} ${to.path[0]} ${name}`;

/** Each object is a unit. With `guarded`, the operator must keep `write` on some object. */
async function roll(before: string[], wanted: string[], { refused = [] as string[], guarded = false } = {}) {
  const held = new Set(before);
  const log: string[] = [];
  const read = async (unit: string) => ({
    facts: new FactSet([...held].filter((text) => text.startsWith(unit)).map(factOf)),
    context: unit,
  });
  const platform: Platform<string, string, string> = {
    place: async (declared) => [{ unit: declared[0], declared }],
    read,
    resolve: (declared) => ({
      subject: declared,
      owns: [],
      wants: declared.length > 1 ? [factOf(declared)] : [],
    }),
    async guard(goal, inquiry) {
      const route = (unit: string) => factOf(`${unit} operator write`);
      const here = goal.live.context;
      if (!guarded || !goal.removes.has(route(here))) return { kind: "unaffected" };
      for (const unit of UNITS) {
        if (unit !== here && (await inquiry.read(unit)).facts.has(route(unit))) return { kind: "safe" };
      }
      return { kind: "keep", facts: [route(here)], reason: "It is the last." };
    },
    steps: ({ adds, removes }) =>
      [...[...adds].map((each) => `+${textOf(each)}`), ...[...removes].map((each) => `-${textOf(each)}`)].map(
        (text) => ({ text, request: text }),
      ),
    exclusively: (unit, work) =>
      work({
        read: () => read(unit),
        async write(steps) {
          for (const { request } of steps) {
            if (refused.includes(request)) throw new Fault("Refused", request);
            held[request[0] === "+" ? "add" : "delete"](request.slice(1));
            log.push(request);
          }
          return undefined;
        },
      }),
    describe: (facts) => facts.map(textOf),
    name: ({ key }) => key,
  };
  const rollout = {
    platform,
    ownership: () => "owned" as const,
    allowLockout: false,
    signal: new AbortController().signal,
  };
  const plans = await previewRollout(rollout, (await placeAll(platform, wanted, UNITS)).mandates);
  const errors = await applyRollout(rollout, plans.map(approvalOf), () => {});
  return { held: [...held].sort(), log, errors };
}

const access = fc.subarray(ALL);
const seeded = { seed: 6, numRuns: 200 };

test("across units, a principal's grants all go before its revokes", async () => {
  const property = fc.asyncProperty(access, access, async (before, wanted) => {
    const { held, log, errors } = await roll(before, wanted);
    expect({ held, errors }).toEqual({ held: wanted.toSorted(), errors: [] });
    for (const to of ["ann", "bob"]) {
      expect(log.flatMap((line) => (line.includes(to) ? line[0] : [])).join("")).toMatch(/^\+*-*$/);
    }
  });
  await fc.assert(property, seeded);
});

test("a refused grant holds back the revokes of its principal and object, and no other principal's elsewhere", async () => {
  const property = fc.asyncProperty(access, access, fc.constantFrom(...ALL), async (others, more, bad) => {
    const [before, wanted] = [others.filter((text) => text !== bad), [...new Set([...more, bad])]];
    const { held, errors } = await roll(before, wanted, { refused: [`+${bad}`] });
    const [unit, to] = bad.split(" ");
    expect(errors).toHaveLength(1);
    expect(held).toEqual(expect.arrayContaining(wanted.filter((text) => !text.startsWith(`${unit} ${to}`))));
    expect(held.filter((text) => !wanted.includes(text))).toEqual(
      before.filter((text) => !wanted.includes(text) && (text.startsWith(unit) || text.includes(to))).sort(),
    );
  });
  await fc.assert(property, seeded);
});

test("removals in several units do not each rely on the other's route", async () => {
  const routes = UNITS.map((unit) => `${unit} operator write`);
  expect(await roll(routes, [], { guarded: true })).toMatchObject({ held: ["z operator write"], errors: [] });
});
