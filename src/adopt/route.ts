/** How a provider configuration reaches a resource, by Terraform's rules of passing and inheritance. */
import { type Declaration, type Module, type Reference, referenceIn, referenceTo } from "./module.ts";
import type { Instance } from "./tree.ts";

/** A module call that hands a configuration down, whether it says so or not. */
export interface Hop {
  readonly parent: Module;
  readonly call: Declaration;
  readonly child: Module;
  readonly outside: Reference;
  readonly inside: Reference;
}

export interface Origin {
  readonly module: Module;
  readonly reference: Reference;
  /** The root's default configuration needs no block. */
  readonly block: Declaration | undefined;
}

export type Route = { readonly origin: Origin; readonly hops: readonly Hop[] } | { readonly problem: string };

export function routeOf({ module, caller }: Instance, reference: Reference): Route {
  const isSame = (other: Reference): boolean =>
    other.source === reference.source && other.alias === reference.alias;
  const block = module.providers.find((provider) => isSame(referenceTo(module, provider)));
  const isConfigured = block?.body.names.some((name) => name !== "alias" && name !== "version");
  if (isConfigured || (!caller && (block || !reference.alias))) {
    return { origin: { module, reference, block }, hops: [] };
  }

  const passes = [...(caller?.call.body.attribute("providers")?.entries ?? [])];
  const [, passed] = passes.find(([name]) => isSame(referenceIn(module, name))) ?? [];
  if (block && !passed) {
    return { problem: `Its provider block in ${block.file} is empty. Pass the module a provider.` };
  }
  if (!caller || (!passed && reference.alias)) {
    return { problem: `No provider block has its alias, ${reference.alias}.` };
  }
  const parent = caller.instance.module;
  const outside = passed ? referenceIn(parent, passed.bare) : reference;
  const above = routeOf(caller.instance, outside);
  if ("problem" in above) return above;
  const hop = { parent, call: caller.call, child: module, outside, inside: reference };
  return { origin: above.origin, hops: [...above.hops, hop] };
}
