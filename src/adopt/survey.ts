/** Decides which resources can be switched. */
import { groupBy } from "../engine/collections.ts";
import { SOURCE } from "../terraform/install/index.ts";
import { type Declaration, type Reference, referenceIn } from "./module.ts";
import { type Hop, type Origin, routeOf } from "./route.ts";
import { type Resources, standIn } from "./stand-in.ts";
import { translate } from "./translate.ts";
import { addressOf, type Instance } from "./tree.ts";
import { shortSource, VENDORS } from "./vendors.ts";

interface Found {
  readonly instance: Instance;
  readonly resource: Declaration;
  readonly reference: Reference;
}

export interface Switched extends Found {
  readonly origin: Origin;
  readonly hops: readonly Hop[];
}

export interface Left {
  readonly address: string;
  readonly problems: readonly string[];
}

export interface Survey {
  readonly switched: readonly Switched[];
  /** Resources of a type that we serve which have to stay with their vendor. */
  readonly left: readonly Left[];
}

const META_ARGUMENTS = /^(count|for_each|provider|depends_on|lifecycle|provisioner|connection)$/;

export function survey(instances: readonly Instance[], resources: Resources): Survey {
  const found = instances.flatMap((instance) =>
    instance.module.resources.flatMap((resource): Found[] => {
      const [type = ""] = resource.labels;
      const named = resource.body.attribute("provider")?.bare ?? type.replace(/_.*/, "");
      const reference = referenceIn(instance.module, named);
      const isForUs = Object.hasOwn(resources, type) && reference.source !== shortSource(SOURCE);
      return isForUs ? [{ instance, resource, reference }] : [];
    }),
  );
  const switched: Switched[] = [];
  const left: Left[] = [];
  // One file speaks for every call of a module, so a block is switched in all of them or in none.
  const blocks = groupBy(found, ({ instance, resource }) =>
    [instance.identity, ...resource.labels].join("\0"),
  );
  for (const uses of blocks.values()) {
    const verdicts = uses.map((use) => judge(use, resources));
    const problems = [...new Set(verdicts.flatMap((verdict) => ("origin" in verdict ? [] : verdict)))];
    if (problems.length === 0) switched.push(...verdicts.filter((verdict) => "origin" in verdict));
    else {
      for (const { instance, resource } of uses) {
        left.push({ address: addressOf(instance.path, ...resource.labels), problems });
      }
    }
  }
  return { switched, left };
}

function rootOf(instance: Instance): Instance {
  return instance.caller ? rootOf(instance.caller.instance) : instance;
}

/** How to switch it, or why not. */
function judge(found: Found, resources: Resources): Switched | string[] {
  const { instance, resource, reference } = found;
  const served = resources[resource.labels[0] ?? ""];
  if (!served || VENDORS.get(reference.source)?.connection !== served.platform.connection) {
    return [`Grantwise does not stand in for ${reference.source}.`];
  }
  if (rootOf(instance).module.pinned.has(addressOf(instance.path, ...resource.labels))) {
    return ["An import block names its provider. Remove that argument, or the block once it is applied."];
  }
  const route = routeOf(instance, reference);
  if ("problem" in route) return [route.problem];
  const ignores = (path: string): boolean => META_ARGUMENTS.test(path);
  const problems = [
    ...translate(resource.body, { schema: served.schema, ignores }).problems,
    ...(standIn(route.origin, resources)?.problems ?? []),
    ...[resource, ...route.hops.map(({ call }) => call)].flatMap(({ lastWord }) =>
      lastWord ? [`${lastWord} would overrule the switch. Give it a name that sorts before "zz".`] : [],
    ),
  ];
  return problems.length > 0 ? problems : { ...found, ...route };
}
