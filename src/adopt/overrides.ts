/** The files that switch the chosen resources, and hand each its stand-in through every module on the way. */
import { join } from "node:path";
import { getOrCreate } from "../engine/collections.ts";
import { Fault } from "../engine/fault.ts";
import { SOURCE } from "../terraform/install/index.ts";
import { type Generated, OVERRIDE_FILE, PROVIDERS_FILE } from "./files.ts";
import { type Declaration, type Module, type Reference, referenceTo, sourceOf } from "./module.ts";
import type { Origin } from "./route.ts";
import { aliasFor, type Resources, standIn } from "./stand-in.ts";
import type { Switched } from "./survey.ts";
import { type Item, written } from "./syntax/write.ts";
import type { Translation } from "./translate.ts";
import { shortSource } from "./vendors.ts";

interface Changes {
  /** By alias. */
  readonly standIns: Map<string, Translation>;
  /** The stand-ins that its callers pass. */
  readonly received: Set<string>;
  readonly resources: Map<Declaration, string>;
  readonly passes: Map<Declaration, Map<string, string>>;
}

export function overridesFor(root: Module, switched: readonly Switched[], resources: Resources): Generated[] {
  const changes = new Map<Module, Changes>();
  const changesIn = (module: Module): Changes =>
    getOrCreate(changes, module, () => ({
      standIns: new Map(),
      received: new Set(),
      resources: new Map(),
      passes: new Map(),
    }));
  function configure(origin: Origin, isWanted: (translation: Translation) => boolean): void {
    const translation = standIn(origin, resources);
    if (!translation || !isWanted(translation)) return;
    changesIn(origin.module).standIns.set(aliasFor(origin.reference), translation);
  }

  // Terraform destroys a resource through the configuration that last served it, so a stand-in has to outlive
  // the last block that uses it. Terraform never starts one that nothing needs.
  for (const origin of originsIn(root)) {
    configure(origin, ({ problems, secrets }) => problems.length + secrets.length === 0);
  }
  for (const { instance, resource, reference, origin, hops } of switched) {
    configure(origin, () => true);
    changesIn(instance.module).resources.set(resource, nameIn(instance.module, reference));
    for (const { parent, call, child, outside, inside } of hops) {
      const name = nameIn(child, { ...inside, index: "" });
      changesIn(child).received.add(name);
      getOrCreate(changesIn(parent).passes, call, () => new Map()).set(name, nameIn(parent, outside));
    }
  }
  return [...changes].flatMap(([module, changed]) => filesOf(module, changed));
}

/** The root's provider blocks, and the default configurations that it implies. */
function originsIn(module: Module): Origin[] {
  const blocks = module.providers.map((block) => ({ module, reference: referenceTo(module, block), block }));
  const implied = [...module.required.keys()]
    .map((name) => ({ source: sourceOf(module, name), alias: undefined, index: "" }))
    .filter(({ source }) => !blocks.some(({ reference }) => reference.source === source && !reference.alias));
  return [...implied.map((reference) => ({ module, reference, block: undefined })), ...blocks];
}

/** What the module calls our provider, which may be in use there already. */
function localName(module: Module): string {
  const isOurs = (name: string): boolean => sourceOf(module, name) === shortSource(SOURCE);
  return [...module.required.keys()].find(isOurs) ?? "grantwise";
}

function nameIn(module: Module, reference: Reference): string {
  return `${localName(module)}.${aliasFor(reference)}${reference.index}`;
}

function filesOf(module: Module, changes: Changes): Generated[] {
  const resources = [...changes.resources].map(([{ labels }, provider]) => ({
    header: `resource "${labels.join('" "')}"`,
    items: [{ name: "provider", value: provider }],
  }));
  const calls = [...changes.passes].map(([{ labels, body }, added]) => {
    // An override replaces the whole map.
    const kept = [...(body.attribute("providers")?.entries ?? [])].map(([name, { bare }]) => ({
      name,
      value: bare,
    }));
    const items = [...kept, ...[...added].map(([name, value]) => ({ name, value }))];
    return { header: `module "${labels[0]}"`, items: [{ header: "providers =", items }] };
  });
  const override = {
    path: join(module.folder, OVERRIDE_FILE),
    text: written([requirement(module, changes), ...resources, ...calls]),
    holdsSecret: false,
  };
  const standIns = [...changes.standIns.values()];
  if (standIns.length === 0) return [override];
  const providers = {
    path: join(module.folder, PROVIDERS_FILE),
    text: written(standIns.map(({ items }) => ({ header: `provider "${localName(module)}"`, items }))),
    holdsSecret: standIns.some(({ secrets }) => secrets.length > 0),
  };
  return [override, providers];
}

/** It replaces the module's own entry for our provider, so it repeats what that says. */
function requirement(module: Module, { received, standIns }: Changes): Item {
  const name = localName(module);
  const own = module.required.get(name)?.entries;
  const ownAliases = own?.get("configuration_aliases")?.items?.map(({ bare }) => bare) ?? [];
  const ownBlocks = module.providers.map(
    ({ labels, body }) => `${labels[0]}.${body.attribute("alias")?.bare}`,
  );
  const taken = [...received, ...[...standIns.keys()].map((alias) => `${name}.${alias}`)].find(
    (ours) => ownAliases.includes(ours) || ownBlocks.includes(ours),
  );
  if (taken) {
    throw new Fault(
      `${taken} is taken in ${module.folder}`,
      "adopt needs that alias. Give yours another name.",
    );
  }
  const aliases = [...ownAliases, ...received];
  const version = own?.get("version");
  const items = [
    { name: "source", value: own?.get("source")?.text ?? `"${SOURCE}"` },
    ...(version ? [{ name: "version", value: version.text }] : []),
    ...(aliases.length > 0 ? [{ name: "configuration_aliases", value: `[${aliases.join(", ")}]` }] : []),
  ];
  const entry = { header: `${name} =`, items };
  return { header: "terraform", items: [{ header: "required_providers", items: [entry] }] };
}
