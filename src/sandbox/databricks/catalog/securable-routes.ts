import { invalid, missing } from "../errors.ts";
import type { State } from "../state.ts";
import { type Api, type Call, integerParameter, json, unlessEmpty } from "../wire.ts";
import { refusalToSee } from "./authority.ts";
import { CATALOG_API } from "./grant-routes.ts";
import { METASTORE_ID, type Metastore, type Securable } from "./metastore.ts";
import { type SecurableKind, securableKinds, securableTypes, title, urlType } from "./securable-types.ts";

const TABLE_TYPES: Partial<Record<SecurableKind, string>> = {
  table: "MANAGED",
  view: "VIEW",
  materialized_view: "MATERIALIZED_VIEW",
  foreign_table: "FOREIGN",
};

/** The calls that find securables and their owners. */
export function securableRoutes(api: Api, state: State): void {
  api.get(`${CATALOG_API}/current-metastore-assignment`, () =>
    json({
      workspace_id: BigInt(state.workspaceId),
      metastore_id: METASTORE_ID,
      default_catalog_name: "main",
    }),
  );
  api.get(`${CATALOG_API}/metastore_summary`, () => json(describe(state.metastore.root)));

  for (const kind of securableKinds) {
    const { listing } = securableTypes[kind];
    if (listing) collectionRoutes(api, state, kind, ...listing);
  }
}

function collectionRoutes(
  api: Api,
  { metastore, listings }: State,
  kind: SecurableKind,
  path: string,
  field: string,
): void {
  api.get(`/api/${path}/:name`, (call) => {
    const securable = metastore.get(kind, call.req.param("name"));
    if (collectionOf(securable.kind) !== kind)
      throw missing(`${title(kind)} '${securable.name}' does not exist.`);
    return json(describe(seen(call, securable)));
  });

  api.get(`/api/${path}`, (call) => {
    const contents =
      kind === "metastore" ? [metastore.root] : [...seen(call, container(metastore, call, kind)).children];
    const { items, nextToken } = listings.page(
      contents.filter((securable) => collectionOf(securable.kind) === kind),
      { size: integerParameter(call, "max_results"), token: call.req.query("page_token") },
    );
    // Pages are cut before they are filtered, so one can be empty and still not be the last.
    const visible = items.filter((securable) => !refusalToSee(call.var.caller, securable));
    return json({ [field]: unlessEmpty(visible.map(describe)), next_page_token: nextToken });
  });
}

/** Views are listed with tables, while models have a listing of their own. */
function collectionOf(kind: SecurableKind): SecurableKind {
  return securableTypes[kind].listing ? kind : urlType(kind);
}

function container(metastore: Metastore, call: Call, kind: SecurableKind): Securable {
  const required = (parameter: string): string => {
    const value = call.req.query(parameter);
    if (!value) throw invalid(`Missing required field: ${parameter}`);
    return value;
  };
  const { within } = securableTypes[kind];
  if (within === "catalog") return metastore.get(within, required("catalog_name"), "List");
  if (within === "schema")
    return metastore.get(within, `${required("catalog_name")}.${required("schema_name")}`, "List");
  return metastore.root;
}

function seen(call: Call, securable: Securable): Securable {
  const refusal = refusalToSee(call.var.caller, securable);
  if (refusal) throw refusal;
  return securable;
}

function describe({ kind, name, owner }: Securable): object {
  const common = { metastore_id: METASTORE_ID, owner: owner?.name };
  if (kind === "metastore") return { name: "sandbox", ...common, privilege_model_version: "1.0" };
  const parts = name.split(".");
  const [catalog_name, schema_name] = parts.slice(0, -1);
  return {
    name: parts.at(-1),
    full_name: name,
    catalog_name,
    schema_name,
    table_type: TABLE_TYPES[kind],
    ...common,
  };
}
