import { getOrCreate } from "../engine/collections.ts";
import type { Block, Schema } from "../schema/schema.ts";
import { validate } from "../schema/validate.ts";
import { Connections } from "./connections.ts";
import { RollCall } from "./lifecycle/roll-call.ts";
import { serveResource } from "./lifecycle/serve-resource.ts";
import { Siblings } from "./lifecycle/siblings.ts";
import type { ProviderService } from "./protocol/service.ts";
import type { Resource } from "./resource.ts";
import { RESOURCES } from "./resources/index.ts";

export function createProvider(resources: Readonly<Record<string, Resource>> = RESOURCES): ProviderService {
  const connections = new Connections();
  const rollCall = new RollCall();
  const siblingsByPlatform = new Map<Resource["platform"], Siblings>();
  const schema: Schema = Object.fromEntries(
    Object.values(resources).map(({ platform }): [string, Block] => [
      platform.connection,
      { nesting: "single", description: platform.description, members: platform.settings },
    ]),
  );
  const services = Object.entries(resources).map(([type, resource]) => {
    const siblings = getOrCreate(siblingsByPlatform, resource.platform, () => new Siblings());
    return [type, serveResource({ type, resource, connections, rollCall, siblings })];
  });
  return {
    schema,
    resources: Object.fromEntries(services),
    validate: (config) => ({ diagnostics: validate(schema, config) }),
    configure(config) {
      connections.configure(config);
      return { diagnostics: [] };
    },
    stop: () => connections.stop(),
    close: () => connections.close(),
  };
}
