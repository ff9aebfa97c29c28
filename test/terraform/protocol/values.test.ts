import { decode, ExtData, encode } from "@msgpack/msgpack";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Fault } from "../../../src/engine/fault.ts";
import { type Attribute, type Block, isBlock, type Schema } from "../../../src/schema/schema.ts";
import { isKnown, UNKNOWN, type Value, type Values } from "../../../src/schema/value.ts";
import { decodeValues, encodeValues } from "../../../src/terraform/protocol/values.ts";
import { thingSchema } from "./toy-provider.ts";

const none = new Uint8Array();
const text = fc.string({ unit: "binary" });
const perhaps = (known: fc.Arbitrary<Value>) =>
  fc.oneof({ arbitrary: known, weight: 8 }, { arbitrary: fc.constantFrom<Value>(null, UNKNOWN), weight: 1 });
const plain = { noNullPrototype: true };

const KNOWN = {
  string: text,
  bool: fc.boolean(),
  number: fc.oneof(fc.maxSafeInteger(), fc.double({ min: -1e15, max: 1e15, noNaN: true })).map((n) => n + 0),
  "list(string)": fc.array(perhaps(text), { maxLength: 3 }),
  "set(string)": fc.uniqueArray(perhaps(text), { maxLength: 3 }),
  "map(string)": fc.dictionary(text, perhaps(text), { maxKeys: 3, ...plain }),
};

function schemas(depth: number): fc.Arbitrary<Schema> {
  const description = fc.constant("");
  const type = fc.constantFrom(...(Object.keys(KNOWN) as (keyof typeof KNOWN)[]));
  const members: fc.Arbitrary<Attribute | Block>[] = [fc.record({ description, type })];
  if (depth > 0) {
    const nesting = fc.constantFrom("list", "set", "single");
    members.push(fc.record({ description, nesting, members: schemas(depth - 1) }));
  }
  return fc.dictionary(fc.stringMatching(/^[a-z][a-z_]{0,5}$/), fc.oneof(...members), { maxKeys: 4 });
}

function valuesOf(schema: Schema): fc.Arbitrary<Values> {
  const of = (member: Attribute | Block): fc.Arbitrary<Value> => {
    if (!isBlock(member)) return perhaps(KNOWN[member.type]);
    if (member.nesting === "single") return perhaps(valuesOf(member.members));
    return fc.oneof(fc.array(valuesOf(member.members), { maxLength: 2 }), fc.constant<Value>(UNKNOWN));
  };
  return fc.record(Object.fromEntries(Object.entries(schema).map(([name, m]) => [name, of(m)])), plain);
}

const cases = schemas(2).chain((schema) => fc.tuple(fc.constant(schema), valuesOf(schema)));
const sent = (raw: object) => decodeValues(thingSchema, { msgpack: encode(raw), json: none });
const written = (values: Values) => decode(encodeValues(thingSchema, values).msgpack);

test("any values of any schema come back as they were encoded", () => {
  const roundTrips = fc.property(cases, ([schema, values]) => {
    expect(decodeValues(schema, { ...encodeValues(schema, values), json: none })).toEqual(values);
  });
  fc.assert(roundTrips, { seed: 1, numRuns: 500 });
});

test("known values are read from JSON as well", () => {
  const reads = fc.property(cases, ([schema, values]) => {
    fc.pre(isKnown(values));
    expect(decodeValues(schema, { msgpack: none, json: Buffer.from(JSON.stringify(values)) })).toEqual(
      values,
    );
  });
  fc.assert(reads, { seed: 2, numRuns: 300 });
});

test("a missing resource is null in both directions", () => {
  expect([...encodeValues(thingSchema, null).msgpack]).toEqual([0xc0]);
  expect(decodeValues(thingSchema, { msgpack: Uint8Array.of(0xc0), json: none })).toBeNull();
});

test("an unknown value is unknown however it is refined", () => {
  const refined = new ExtData(12, encode({ 1: false, 2: "prefix-" }));
  expect(sent({ name: refined, members: ["a", refined], rule: refined })).toMatchObject({
    name: UNKNOWN,
    members: ["a", UNKNOWN],
    rule: UNKNOWN,
  });
});

test("no default is filled in, and what is left out is written as not set", () => {
  expect(sent({})).toMatchObject({ enabled: null, rule: [], options: null });
  expect(written({})).toMatchObject({ enabled: null, rule: [], options: null });
});

test("a write-only value is read and never written", () => {
  expect(sent({ token_wo: "secret" })).toMatchObject({ token_wo: "secret" });
  expect(written({ token_wo: "secret" })).toMatchObject({ token_wo: null });
  expect(written({ token_wo: UNKNOWN })).toMatchObject({ token_wo: null });
});

test("a long text keeps its byte order mark", () => {
  const name = `\uFEFF${"x".repeat(1000)}`;
  expect(sent({ name })).toMatchObject({ name });
});

test.each(["0.1", "-0.0000001", "9007199254740991"])("the number %s is held exactly", (size) => {
  expect(sent({ size })).toMatchObject({ size: Number(size) });
});

test.each(["9007199254740993", 2 ** 63, "1e400", `0.${"3".repeat(150)}`, Number.POSITIVE_INFINITY])(
  "the number %s is refused, not rounded",
  (size) => {
    expect(() => sent({ size })).toThrow(Fault);
  },
);

test("a value of the wrong type is reported by its place, without its text", () => {
  expect(() => written({ step: [{ run: ["secret"] }] })).toThrow(/^expected string at step\.0\.run$/);
});
