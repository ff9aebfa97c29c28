import parseDuration from "parse-duration";
import { groupBy } from "../../../engine/collections.ts";
import { type LiveEntity, ref } from "../../../engine/model.ts";
import type { Snapshot } from "../../../engine/platform.ts";
import { CatalogFacts } from "../acl.ts";
import type { Catalog, Dependency, Membership, Role, Securable } from "../context.ts";
import { roleRef, schemaOf } from "../model.ts";
import { splitList, unquoteName } from "../names.ts";
import { PARAMETERS, parseExpiry } from "../role-settings.ts";

interface RoleRow extends Omit<Role, keyof typeof PARAMETERS | "valid_until"> {
  readonly name: string;
  readonly valid_until: string | null;
  /** Items such as `statement_timeout=5s`. */
  readonly config: readonly string[] | null;
}

interface MembershipRow extends Pick<Membership, "role" | "member" | "grantor" | "admin"> {
  readonly fromBootstrap: boolean;
  readonly inherit: boolean | null;
  readonly set: boolean | null;
}

interface ObjectRow extends Omit<Securable, "ref"> {
  readonly kind: string;
  /** Left out for what is in the database that was read. */
  readonly database?: string;
  readonly path: readonly string[];
}

export interface Tables
  extends Pick<Catalog, "isCluster" | "started" | "version" | "login" | "caller" | "databaseOwner"> {
  readonly database: string;
  readonly roles: readonly RoleRow[];
  readonly memberships: readonly MembershipRow[];
  readonly objects: readonly ObjectRow[];
  readonly dependencies?: readonly Dependency[];
}

export function snapshotIn([row]: readonly Tables[]): Snapshot<Catalog> {
  if (!row) throw new Error("A read gives one row");
  const { database: here, ...tables } = row;
  const roles = new Map(tables.roles.map((row) => [row.name, roleOf(row)]));
  const memberships = tables.memberships.map(({ fromBootstrap, inherit, set, ...row }) => ({
    ...row,
    inherit: inherit ?? roles.get(row.member)?.inherit === "true",
    set: set ?? true,
    asCreator: fromBootstrap && row.admin && inherit === false && set === false,
  }));
  const objects = tables.objects.map(({ kind, database = here, path, ...object }) => ({
    ...object,
    ref: ref(kind, database, ...path),
  }));
  const context: Catalog = {
    ...tables,
    roles,
    memberships: groupBy(memberships, ({ member }) => member),
    objects: new Map(objects.map((object) => [object.ref.key, object])),
    contents: groupBy(objects, (object) => schemaOf(object.ref)?.key ?? ""),
    overloads: groupBy(
      objects.filter((object) => object.ref.kind === "routine"),
      (object) => ref("routine", ...object.ref.path.slice(0, 3)).key,
    ),
    dependencies: groupBy(tables.dependencies ?? [], ({ role }) => role),
  };
  const entities = [...roles].map(
    ([name, role]): LiveEntity => ({ ref: roleRef(name), settings: { ...role } }),
  );
  return {
    facts: new CatalogFacts(context),
    entities: new Map(entities.map((entity) => [entity.ref.key, entity])),
    context,
  };
}

function roleOf({ name: _, valid_until: expiry, config, ...attributes }: RoleRow): Role {
  const parameter = (name: keyof typeof PARAMETERS): string => {
    const prefix = `${PARAMETERS[name]}=`;
    return config?.find((item) => item.startsWith(prefix))?.slice(prefix.length) ?? "";
  };
  const milliseconds = (text: string): string => String(Math.round(parseDuration(text) ?? 0));
  return {
    ...attributes,
    valid_until: parseExpiry(expiry ?? "") ?? String(expiry),
    search_path: JSON.stringify(splitList(parameter("search_path")).map(unquoteName)),
    statement_timeout: milliseconds(parameter("statement_timeout")),
    idle_in_transaction_session_timeout: milliseconds(parameter("idle_in_transaction_session_timeout")),
    assume_role: parameter("assume_role"),
  };
}
