import { ref } from "../../../engine/model.ts";
import type { Declaration } from "../../../platforms/unity-catalog/declaration.ts";
import { unityCatalog } from "../../../platforms/unity-catalog/index.ts";
import { type CatalogContext, principalRef } from "../../../platforms/unity-catalog/model.ts";
import { parsePrivileges } from "../../../platforms/unity-catalog/privileges.ts";
import { type SecurableType, unquoted } from "../../../platforms/unity-catalog/securables.ts";
import type { Dialect, Kind } from "../../dialect.ts";
import { principalOf, securableOf } from "./names.ts";

const inSchema = (description: string): Kind => ({ description, parts: ["catalog", "schema", "name"] });
const named = (description: string): Kind => ({ description, parts: ["name"] });

const KINDS: Readonly<Record<SecurableType, Kind>> = {
  metastore: { description: "The workspace's metastore itself, without what is in it.", parts: [] },
  catalog: { description: "A catalog.", parts: ["catalog"] },
  schema: { description: "A schema.", parts: ["catalog", "schema"] },
  table: inSchema("A table, a view or a materialized view."),
  volume: inSchema("A volume."),
  function: inSchema("A function or a registered model."),
  model_service: inSchema("A model service."),
  model_provider_service: inSchema("A model provider service."),
  mcp_service: inSchema("An MCP service."),
  external_location: named("An external location."),
  storage_credential: named("A storage credential."),
  credential: named("A service credential."),
  connection: named("A connection."),
  share: named("A share. It is granted to recipients."),
  recipient: named("A recipient."),
  pipeline: named("A pipeline, by its id."),
};

/** Everybody, and the groups that Databricks makes for a workspace's own catalog. */
const RESERVED = /^(account users$|_workspace_(users|admins)_)/;

export const dialect: Dialect<Declaration, CatalogContext, typeof unityCatalog.settings> = {
  entry: unityCatalog,
  kinds: KINDS,
  options: {},

  principal: (text) => principalOf(principalRef(unquoted(text))),
  isReserved: (principal) => RESERVED.test(principal),

  normalize: (_kind, path) => path.map((part) => unquoted(part).toLowerCase()),
  parents: ({ path }) =>
    ["catalog", "schema"]
      .filter((_, index) => index < path.length - 1)
      .map((kind, index) => ref(kind, ...path.slice(0, index + 1))),

  check({ on, privileges }) {
    securableOf(on, { type: "metastore", name: "" });
    parsePrivileges(privileges);
  },
  connect: async (platform, settings, signal) =>
    (await import("./site.ts")).connect(platform, settings, signal),
};
