/** A value that Terraform will only learn during the apply. */
export const UNKNOWN: unique symbol = Symbol("unknown");

/** Any value of a schema, at any stage. Sets, lists and repeated blocks are arrays. */
export type Value = null | boolean | number | string | typeof UNKNOWN | readonly Value[] | Values;

export type Values = { readonly [name: string]: Value };

export function isKnown(value: Value): boolean {
  if (value === UNKNOWN) return false;
  return typeof value !== "object" || value === null || Object.values(value).every(isKnown);
}

export function isList(value: Value | undefined): value is readonly Value[] {
  return Array.isArray(value);
}

export function isValues(value: Value | undefined): value is Values {
  return typeof value === "object" && value !== null && !isList(value);
}
