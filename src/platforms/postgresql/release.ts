import pg from "pg";
import { bulleted, Fault } from "../../engine/fault.ts";
import { canActAs } from "./access.ts";
import { NoSuchDatabase } from "./client/errors.ts";
import type { Line } from "./client/line.ts";
import type { Link } from "./client/link.ts";
import { Contention, ServerError } from "./errors.ts";
import { quoteName } from "./names.ts";
import { IS_OWNED, readQuery } from "./read/queries.ts";
import { snapshotIn, type Tables } from "./read/snapshot.ts";
import { passedOn } from "./steps/roles.ts";
import { inheriting, type Stance } from "./steps/stance.ts";
import type { Release } from "./steps/statement.ts";

const MOST_NAMED = 50;

/** Each catalog of objects whose privileges can be passed on, with its ACL column. */
const ACLS = {
  pg_class: "relacl",
  pg_namespace: "nspacl",
  pg_proc: "proacl",
  pg_type: "typacl",
  pg_language: "lanacl",
  pg_database: "datacl",
  pg_tablespace: "spcacl",
  pg_foreign_data_wrapper: "fdwacl",
  pg_foreign_server: "srvacl",
};

const EACH_ACL = [
  ...Object.entries(ACLS).map(([catalog, acl]) => `SELECT tableoid, oid, 0, ${acl} FROM ${catalog}`),
  "SELECT 'pg_class'::regclass::oid, attrelid, attnum, attacl FROM pg_attribute",
];
const ENTRIES = `(${EACH_ACL.join(" UNION ALL ")}) o (catalog, id, part, acl),
  aclexplode(CASE WHEN cardinality(acl) > 0 THEN acl END)`;

/** How many objects this connection has deleted. It rises if the role made one just before DROP OWNED. */
const DELETIONS = `SELECT sum(pg_stat_get_xact_tuples_deleted(catalog))::text item
  FROM unnest('{pg_class,pg_namespace,pg_proc,pg_type,pg_largeobject_metadata}'::regclass[]) catalog`;

/** No transaction spans databases, so all are rehearsed and rolled back before any is committed. */
export async function release(
  releases: readonly Release[],
  linkTo: (database: string) => Link,
): Promise<void> {
  for (const end of releases.length > 1 ? (["ROLLBACK", "COMMIT"] as const) : (["COMMIT"] as const)) {
    for (const each of releases) {
      await linkTo(each.database)
        .transaction((line) => clear(line, each), end)
        .catch((error: unknown) => {
          // A destroy may drop the database at the same time.
          if (!(error instanceof NoSuchDatabase)) throw error;
        });
    }
  }
}

/** DROP OWNED needs the role's own rights, and revokes only what the operator could revoke by itself. */
async function borrowing(line: Line, { role, database }: Release, oid: string): Promise<Stance> {
  const { context: catalog } = snapshotIn(await line.query<Tables>([readQuery(database, [])]));
  const grantors = await line.query<{ name: string }>([
    `SELECT DISTINCT pg_get_userbyid(grantor) "name" FROM ${ENTRIES} WHERE grantee = ${oid}`,
  ]);
  const withinReach = grantors
    .map(({ name }) => name)
    .filter((name) => canActAs(catalog, catalog.caller, name));
  return inheriting(catalog, [role, ...withinReach]);
}

async function clear(line: Line, each: Release): Promise<void> {
  const { role, database, reassigns } = each;
  const oid = `(SELECT oid FROM pg_roles WHERE rolname = ${pg.escapeLiteral(role)})`;
  const list = async (sql: string): Promise<string[]> =>
    (await line.query<{ item: string }>([`${sql} ORDER BY 1 LIMIT ${MOST_NAMED}`])).map(({ item }) => item);
  const refusal = (found: string, items: readonly string[], advice: string): Fault =>
    new Fault(
      `Role ${quoteName(role)} cannot be dropped yet`,
      `In database ${quoteName(database)}, ${found}:${bulleted(items)}\n${advice}`,
      { at: ["subject"] },
    );
  const send = async (statements: readonly string[]): Promise<void> => {
    const items = await list(dependents(oid, "true"));
    await line.query(statements).catch((error: unknown) => {
      if (!(error instanceof ServerError)) throw error;
      throw refusal(
        "it has",
        items,
        `Clearing them gave ${error.code}: ${error.message}. Reassign or revoke them by hand.`,
      );
    });
  };

  const { enter, leave } = await borrowing(line, each, oid);
  await send([...enter, ...(reassigns ? [`REASSIGN OWNED BY ${quoteName(role)} TO CURRENT_USER`] : [])]);
  const deleted = await list(DELETIONS);
  // DROP OWNED would delete what the role still owns, and cascade into what it has passed on.
  const owned = await list(dependents(oid, IS_OWNED));
  if (owned.length > 0) throw refusal("it owns", owned, "Give them another owner, or drop them.");
  const granted = await list(grantsBy(oid));
  if (granted.length > 0) throw passedOn(role, granted);
  await send([`DROP OWNED BY ${quoteName(role)}`, ...leave]);
  if ((await list(DELETIONS))[0] !== deleted[0])
    throw new Contention(`${quoteName(role)} is creating objects`);
  const left = await list(dependents(oid, "true"));
  if (left.length > 0)
    throw refusal("the operator cannot revoke what it holds on", left, "Have their owners revoke it.");
}

function dependents(oid: string, condition: string): string {
  return `SELECT pg_describe_object(classid, objid, objsubid) item FROM pg_shdepend
    WHERE refclassid = 'pg_authid'::regclass AND refobjid = ${oid} AND ${condition}
      AND dbid IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))`;
}

function grantsBy(oid: string): string {
  return `SELECT format('%s: %s on %s', coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'), privilege_type,
      pg_describe_object(catalog, id, part)) item
    FROM ${ENTRIES} WHERE grantor = ${oid} AND grantee <> grantor`;
}
