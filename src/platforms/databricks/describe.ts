import type { Fact, Ref } from "../../engine/model.ts";
import { spellingOf } from "./model.ts";
import { OBJECT_TYPES, SEGMENTS } from "./object-types.ts";

export function nameOf(ref: Ref): string {
  if (ref.kind === "login") return spellingOf(ref);
  const segment = SEGMENTS.find((each) => each === ref.kind);
  return segment
    ? `${OBJECT_TYPES[segment].noun} ${spellingOf(ref)}`
    : `group ${JSON.stringify(spellingOf(ref))}`;
}

export function describe(facts: readonly Fact[]): string[] {
  return facts.map(({ on, to, name }) => `${nameOf(to)}: ${name} on ${nameOf(on)}`).sort();
}
