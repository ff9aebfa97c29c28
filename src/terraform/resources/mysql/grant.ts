import { sortedUnique } from "../../../engine/collections.ts";
import { Fault } from "../../../engine/fault.ts";
import type { AccountName, Declaration } from "../../../platforms/mysql/declaration.ts";
import { grantImportId } from "../../../platforms/mysql/import-id.ts";
import { mysql } from "../../../platforms/mysql/index.ts";
import { roleText } from "../../../platforms/mysql/model.ts";
import { roleName, userName } from "../../../platforms/mysql/names.ts";
import { formatPrivileges, parsePrivileges } from "../../../platforms/mysql/privileges.ts";
import type { Schema, ValuesOf } from "../../../schema/schema.ts";
import { common, defineResource } from "../../resource.ts";
import { accountSchema } from "./account.ts";
import { targetId, targetOf } from "./grant-target.ts";
import { IMPORT_FORMS, parseId } from "./import-id.ts";

const schema = {
  id: common.id,
  user: {
    type: "string",
    identifies: true,
    conflictsWith: ["role"],
    description: "The grantee, if it is a user.",
  },
  host: { ...accountSchema.host, conflictsWith: ["role"] },
  role: { type: "string", identifies: true, description: "The grantee, if it is a role." },
  database: {
    type: "string",
    default: "*",
    identifies: true,
    description:
      "A name or pattern, or `*` for the server. Also `PROCEDURE db.name`, `FUNCTION db.name` or `PROXY user@host`.",
  },
  table: {
    type: "string",
    default: "*",
    identifies: true,
    description: "A table's name, or `*` for the database.",
  },
  privileges: {
    type: "set(string)",
    description:
      "All that the grantee holds there, such as `SELECT (id, name)` or `ALL`. Empty means nothing.",
  },
  roles: {
    type: "set(string)",
    conflictsWith: ["privileges"],
    description: "All the roles that the grantee has.",
  },
  grant: { type: "bool", default: false, description: "WITH GRANT OPTION, or WITH ADMIN OPTION for roles." },
  tls_option: {
    type: "string",
    default: "NONE",
    unsupported: "A grant never changes an account's settings. Set tls_option on the mysql_user.",
    description: "The account's TLS requirement.",
  },
  authoritative: common.authoritative,
  allow_lockout: common.allow_lockout,
} as const satisfies Schema;

type Grant = ValuesOf<typeof schema>;

function granteeOf({ user, host, role }: Grant): AccountName {
  if (role) return { user: roleName(role, "role"), host: null };
  if (user) return userName(user, host);
  throw new Fault("The grant has no grantee", "Set user or role.", { at: ["user"] });
}

export const grant = defineResource({
  description: "The privileges of one account on one object, or the roles of one account.",
  platform: mysql,
  schema,
  movesInPlace: true,

  check({ database }) {
    // The server would take each of these for the name of a database, and grant nothing of use.
    if (typeof database !== "string" || !/^\s|^`.*`$|.\.\*$/s.test(database)) return;
    throw new Fault(
      `${JSON.stringify(database)} is not a bare name`,
      "Write it without backticks, spaces or .* around it.",
      {
        at: ["database"],
      },
    );
  },

  declare(values): Declaration {
    const { roles, privileges, database, table } = values;
    const shared = {
      grantee: granteeOf(values),
      grantable: values.grant,
      authoritative: values.authoritative !== false,
    };
    if (roles)
      return { kind: "roles", roles: sortedUnique(roles.map((name) => roleName(name, "roles"))), ...shared };
    if (!privileges) {
      throw new Fault(
        "The grant lists nothing",
        "Set privileges or roles. An empty list means that none is held.",
        {
          at: ["privileges"],
        },
      );
    }
    const target = targetOf(database, table, privileges);
    return { kind: "privileges", target, privileges: parsePrivileges(privileges, target.level), ...shared };
  },

  observe(values, { claim, held, adds }) {
    const plain = held.filter(({ option }) => !option);
    // One flag stands for several on the server. It shows whichever way differs from what is declared.
    const isDeclared = claim.wants.some(({ option }) => option);
    const grant = isDeclared ? !adds.some(({ option }) => option) : plain.length < held.length;
    if (values.roles) return { roles: plain.map(({ on }) => roleText(on)), grant };
    return { privileges: formatPrivileges(plain), grant };
  },

  id(values, { context }) {
    const { user, host, role, privileges, database, table } = values;
    const grantee = role ? role + (context.server.flavor === "mysql" ? "@%" : "") : `${user}@${host}`;
    return privileges ? `${grantee}:${targetId(targetOf(database, table, privileges))}` : grantee;
  },

  // A refresh by the vendor fills in the list that was not configured, and on MariaDB the account's REQUIRE.
  upgrade: ({ privileges, roles }) => ({
    tls_option: "NONE",
    ...(roles && (roles.length > 0 || !privileges)
      ? { privileges: null }
      : { privileges: privileges ?? [], roles: null }),
  }),

  importing: {
    forms: IMPORT_FORMS,
    parse: parseId,
    check({ held, claim }) {
      // The server accepts any database's name, so this is all that shows a slip in the id.
      if (held.length > 0) return;
      throw new Fault(
        "There is nothing to import",
        `The server holds nothing as ${claim.subject}. Check the id.`,
      );
    },
    format(values) {
      const { database, table, roles, privileges } = values;
      return grantImportId(granteeOf(values), roles ? "roles" : targetOf(database, table, privileges ?? []));
    },
  },

  pointers: ({ role, roles, table }) => ({
    subject: role ? "role" : "user",
    grantee: role ? "role" : "user",
    grants: roles ? "roles" : "privileges",
    object: table === "*" ? "database" : "table",
  }),
});
