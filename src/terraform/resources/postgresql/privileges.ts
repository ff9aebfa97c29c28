import { sortedUnique } from "../../../engine/collections.ts";
import { Fault } from "../../../engine/fault.ts";
import type { Preview } from "../../../engine/outcome.ts";
import type {
  DefaultType,
  ObjectType,
  PrivilegesDeclaration,
} from "../../../platforms/postgresql/declaration.ts";
import { checkedName, PUBLIC } from "../../../platforms/postgresql/names.ts";
import { parsePrivileges } from "../../../platforms/postgresql/privileges.ts";
import type { Schema, ValuesOf } from "../../../schema/schema.ts";
import { common } from "../../resource.ts";

/** What a grant and default privileges have in common. */
export const privilegesSchema = {
  id: common.id,
  role: { type: "string", required: true, identifies: true, description: "The grantee, or `public`." },
  database: { type: "string", required: true, identifies: true, description: "The database." },
  privileges: {
    type: "set(string)",
    required: true,
    description: "All that the grantee holds there, such as `SELECT` or `ALL`. Empty means nothing.",
  },
  with_grant_option: { type: "bool", default: false, description: "Whether the grantee may pass them on." },
  authoritative: common.authoritative,
  allow_lockout: common.allow_lockout,
} as const satisfies Schema;

type Privileges = ValuesOf<typeof privilegesSchema> & { readonly object_type: ObjectType | DefaultType };

export function declarePrivileges(
  values: Privileges,
): Pick<PrivilegesDeclaration, "grantee" | "database" | "privileges" | "grantable" | "authoritative"> {
  const { role, with_grant_option: grantable } = values;
  if (role === PUBLIC && grantable) {
    throw new Fault("PUBLIC cannot hold a grant option", "Remove with_grant_option, or name a role.", {
      at: ["with_grant_option"],
    });
  }
  return {
    grantee: checkedName(role, "role"),
    database: checkedName(values.database, "database"),
    privileges: parsePrivileges(values.privileges, values.object_type),
    grantable,
    authoritative: values.authoritative !== false,
  };
}

/** A block has one flag, so applying what was imported would give the option for all its privileges. */
export function refuseMixedOptions({ held }: Preview<unknown>): void {
  const options = held.filter(({ option }) => option);
  const objects = new Set(options.map(({ on }) => on.key));
  if (held.filter(({ on }) => objects.has(on.key)).length === 2 * options.length) return;
  throw new Fault(
    "Only some of these privileges have the grant option",
    `It is held for ${sortedUnique(options.map(({ name }) => name)).join(", ")}, and one block cannot say that. ` +
      "Declare two blocks with authoritative = false, which need no import.",
  );
}

/** One list and one flag stand for many objects. Each shows whichever way differs from what is declared. */
export function observePrivileges(
  values: Privileges,
  { held, adds }: Preview<unknown>,
): Pick<Privileges, "privileges" | "with_grant_option"> {
  const lacking = new Set(adds.filter(({ option }) => !option).map(({ name }) => name));
  const somewhere = sortedUnique(held.map(({ name }) => name));
  const with_grant_option = values.with_grant_option
    ? !adds.some(({ option }) => option)
    : held.some(({ option }) => option);
  // A block that owns only what it lists must go on listing whatever its destroy has to revoke.
  if (values.object_type === "column") {
    return { privileges: values.privileges.length > 0 ? values.privileges : somewhere, with_grant_option };
  }
  const everywhere = somewhere.filter((name) => !lacking.has(name));
  return { privileges: values.authoritative === false ? somewhere : everywhere, with_grant_option };
}
