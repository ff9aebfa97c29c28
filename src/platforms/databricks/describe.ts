import type { Fact, Ref } from "../../engine/model.ts";
import { nameOf } from "./model.ts";
import { OBJECT_TYPES, SEGMENTS } from "./object-types.ts";

export function describeRef(ref: Ref): string {
  if (ref.kind === "login") return nameOf(ref);
  const segment = SEGMENTS.find((each) => each === ref.kind);
  return segment ? `${OBJECT_TYPES[segment].noun} ${nameOf(ref)}` : `group ${JSON.stringify(nameOf(ref))}`;
}

export function describe(facts: readonly Fact[]): string[] {
  return facts.map(({ on, to, name }) => `${describeRef(to)}: ${name} on ${describeRef(on)}`).sort();
}
