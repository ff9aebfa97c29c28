import pg from "pg";
import type { Declaration } from "../declaration.ts";
import { CLUSTER } from "../model.ts";
import { isRoutine, parseSignature } from "../signature.ts";

/**
 * One statement, so that it is one snapshot and one round trip. It reads the catalogs themselves, which any role
 * may, where `information_schema` would hide other roles' grants. Its columns are those of `Tables`.
 */
export function readQuery(unit: string, focus: readonly Declaration[] | undefined): string {
  const lists = {
    roles: ROLES,
    memberships: MEMBERSHIPS,
    ...(unit === CLUSTER ? ofCluster(focus) : ofDatabase(focus)),
  };
  const columns = Object.entries(lists).map(
    ([name, sql]) => `(SELECT coalesce(json_agg(t), '[]') FROM (${sql}) t) ${name}`,
  );
  return `SELECT current_setting('server_version_num')::int / 10000 "version", session_user "login",
    current_user caller, current_database() "database", ${unit === CLUSTER} "isCluster",
    extract(epoch FROM pg_postmaster_start_time())::text started,
    (SELECT pg_get_userbyid(datdba) FROM pg_database WHERE datname = current_database()) "databaseOwner",
    ${columns.join(",\n")}`;
}

const ROLES = `SELECT rolname "name", r.oid::text, rolcanlogin::text "login", rolsuper::text "superuser",
    rolcreatedb::text create_database, rolcreaterole::text create_role, rolinherit::text "inherit",
    rolreplication::text "replication", rolbypassrls::text bypass_row_level_security,
    rolconnlimit::text connection_limit, rolvaliduntil AT TIME ZONE INTERVAL '0' valid_until, rolconfig config
  FROM pg_roles r`;

/** Through JSON, the options that came with version 16 are null before it. 10 is the bootstrap superuser. */
const MEMBERSHIPS = `SELECT pg_get_userbyid(roleid) "role", pg_get_userbyid(member) "member",
    pg_get_userbyid(grantor) grantor, admin_option "admin", grantor = 10 "fromBootstrap",
    to_jsonb(m)->'inherit_option' "inherit", to_jsonb(m)->'set_option' "set"
  FROM pg_auth_members m`;

function among(column: string, names: readonly string[] | undefined): string {
  return names ? `${column} = ANY (ARRAY[${[...new Set(names)].map(pg.escapeLiteral)}]::name[])` : "true";
}

/** In `pg_shdepend`, "a" is an entry in an ACL and "o" is ownership. Parameters have had ACLs since version 15. */
const UNREAD = `VALUES (to_regclass('pg_type'), 'types', 'a'), (to_regclass('pg_language'), 'languages', 'a'),
  (to_regclass('pg_largeobject'), 'large objects', 'ao'), (to_regclass('pg_tablespace'), 'tablespaces', 'ao'),
  (to_regclass('pg_parameter_acl'), 'parameters', 'a')`;

function ofCluster(focus: readonly Declaration[] | undefined): Record<string, string> {
  const roles = focus?.flatMap((declared) => (declared.kind === "role" ? declared.name : []));
  return {
    objects: `SELECT 'database' kind, ARRAY[]::text[] "path", datname "database", pg_get_userbyid(datdba) "owner",
      datacl acl FROM pg_database`,
    // What all databases share, such as a database itself, is reached from any of them.
    dependencies: `SELECT rolname "role", coalesce(datname, current_database()) "database",
        bool_or(${IS_OWNED}) owns, array_remove(array_agg(DISTINCT u.kind), NULL) unread
      FROM pg_shdepend JOIN pg_roles r ON r.oid = refobjid LEFT JOIN pg_database d ON d.oid = dbid
      LEFT JOIN (${UNREAD}) u (catalog, kind, ways) ON u.catalog = classid AND strpos(ways, deptype::text) > 0
      WHERE refclassid = 'pg_authid'::regclass AND deptype <> 'p' AND ${among("rolname", roles)} GROUP BY 1, 2`,
  };
}

/** Default privileges and user mappings count as owned in `pg_shdepend`, but hold no data. */
export const IS_OWNED =
  "deptype = 'o' AND classid NOT IN ('pg_default_acl'::regclass, 'pg_user_mapping'::regclass)";

/** The rows of a catalog that declarations of some types name, singly or by their schema. */
function named(
  column: string,
  focus: readonly Declaration[] | undefined,
  isOfType: (type: string) => boolean,
): string {
  if (!focus) return "true";
  const grants = focus
    .filter((declared) => declared.kind === "privileges")
    .filter(({ type }) => isOfType(type));
  const whole = grants.filter(({ objects }) => objects.length === 0).map(({ schema }) => schema);
  const names = grants.flatMap(({ type, objects }) =>
    objects.map((text) => (isRoutine(type) ? parseSignature(text).name : text)),
  );
  const within = among(
    "nspname",
    grants.map(({ schema }) => schema),
  );
  return whole.length === 0
    ? `${within} AND ${among(column, names)}`
    : `${within} AND (${among("nspname", whole)} OR ${among(column, names)})`;
}

function ofDatabase(focus: readonly Declaration[] | undefined): Record<string, string> {
  const relations = named("relname", focus, (type) => ["table", "column", "sequence"].includes(type));
  return {
    objects: `SELECT 'schema' kind, ARRAY[nspname]::text[] "path", pg_get_userbyid(nspowner) "owner", nspacl acl,
        NULL::json "columns", false "isProcedure" FROM pg_namespace
      UNION ALL SELECT CASE relkind WHEN 'S' THEN 'sequence' ELSE 'table' END, ARRAY[nspname, relname]::text[],
        pg_get_userbyid(relowner), relacl,
        (SELECT json_object_agg(attname, attacl) FROM pg_attribute
          WHERE attrelid = c.oid AND attacl IS NOT NULL AND NOT attisdropped), false
        FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        WHERE relkind IN ('r', 'p', 'v', 'm', 'f', 'S') AND ${relations}
      UNION ALL SELECT 'routine', ARRAY[nspname::text, proname::text, oidvectortypes(proargtypes)],
        pg_get_userbyid(proowner), proacl, NULL, prokind = 'p'
        FROM pg_proc JOIN pg_namespace n ON n.oid = pronamespace WHERE ${named("proname", focus, isRoutine)}
      UNION ALL SELECT 'foreign_data_wrapper', ARRAY[fdwname]::text[], pg_get_userbyid(fdwowner), fdwacl, NULL, false
        FROM pg_foreign_data_wrapper
      UNION ALL SELECT 'foreign_server', ARRAY[srvname]::text[], pg_get_userbyid(srvowner), srvacl, NULL, false
        FROM pg_foreign_server
      UNION ALL SELECT 'defaults', ARRAY[coalesce(nspname, ''), pg_get_userbyid(defaclrole), kind]::text[],
        pg_get_userbyid(defaclrole), defaclacl, NULL, false
        FROM pg_default_acl LEFT JOIN pg_namespace n ON n.oid = defaclnamespace
        JOIN (VALUES ('r', 'table'), ('S', 'sequence'), ('f', 'routine'), ('T', 'type'), ('n', 'schema')) k (code, kind)
          ON code = defaclobjtype::text`,
  };
}
