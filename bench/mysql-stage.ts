/** The MySQL server and the generated grants, for either door. */
import { startMysql } from "../test/support/mysql-daemon.ts";
import { MysqlServer } from "../test/support/mysql-server.ts";
import type { Contender, Opened, Phase, Point } from "./frame/case.ts";
import { pick, times } from "./frame/random.ts";
import type { Rig } from "./frame/rig.ts";
import { type Block, type Blocks, vendorProvider } from "./frame/terraform.ts";

/** Privileges of `user@%`. The user's name starts with `app_`, unless the grant is somebody else's. */
export interface Grant {
  readonly user: string;
  readonly database: string;
  /** `*` for the database. */
  readonly table: string;
  readonly privileges: readonly string[];
}

export interface MysqlStage extends Opened {
  grants(phase: Phase): readonly Grant[];
  readonly blocks: Blocks;
  vendor(): Promise<Contender | undefined>;
}

export const SHAPES = ["principals", "objects", "crowded"];

const FEW = 10;
const TABLES_PER_DATABASE = 100;
const BATCH = 500;

function grant(user: string, database: string, table = "*"): Grant {
  const sets: [string[], ...string[][]] = [["SELECT"], ["SELECT", "INSERT"], ["SELECT", "INSERT", "UPDATE"]];
  return { user, database, table, privileges: pick(sets, `${user} ${database} ${table}`) };
}

/** Five databases each, out of twenty. */
function manyPrincipals(prefix: string, size: number): Grant[] {
  return times(size, (index) => grant(`${prefix}_${Math.floor(index / 5)}`, `db${index % 20}`));
}

function generate({ shape, size }: Point): { own: Grant[]; others: Grant[] } {
  if (shape === "principals") return { own: manyPrincipals("app", size), others: [] };
  if (shape === "crowded") return { own: manyPrincipals("app", FEW), others: manyPrincipals("other", size) };
  const own = times(size, (index) =>
    grant(`app_${index % FEW}`, `db${Math.floor(index / TABLES_PER_DATABASE)}`, `t${index}`),
  );
  return { own, others: [] };
}

function block({ user, database, table, privileges }: Grant, index: number): Block {
  const values = { user, host: "%", database, table, privileges };
  const id = `${user}@%:\`${database}\`:${table === "*" ? table : `\`${table}\``}`;
  return {
    type: "mysql_grant",
    name: `g${index}`,
    body: Object.entries(values)
      .map(([name, value]) => `${name} = ${JSON.stringify(value)}`)
      .join("\n"),
    importId: `${user}@%@${database}@${table}`,
    state: { ...values, id, grant: false, tls_option: "NONE" },
  };
}

const grantStatement = ({ user, database, table, privileges }: Grant): string =>
  `GRANT ${privileges.join(", ")} ON ${database}.${table} TO ${user}`;

const HELD = `
  SELECT CONCAT_WS(' ', GRANTEE, TABLE_SCHEMA, '*', PRIVILEGE_TYPE, IS_GRANTABLE) AS line
    FROM information_schema.SCHEMA_PRIVILEGES WHERE GRANTEE RLIKE '^.(app|other)_'
  UNION ALL SELECT CONCAT_WS(' ', GRANTEE, TABLE_SCHEMA, TABLE_NAME, PRIVILEGE_TYPE, IS_GRANTABLE)
    FROM information_schema.TABLE_PRIVILEGES WHERE GRANTEE RLIKE '^.(app|other)_'`;

const linesOf = ({ user, database, table, privileges }: Grant): string[] =>
  privileges.map((privilege) => `'${user}'@'%' ${database} ${table} ${privilege} NO`);

export async function openMysql(point: Point, rig: Rig): Promise<MysqlStage> {
  const mysql = await startMysql("mysql-8.4");
  const server = new MysqlServer("mysql-8.4", () => mysql.details);
  rig.defer(() => server.close().then(mysql.stop));
  await server.reset();

  const send = async (statements: readonly string[]): Promise<void> => {
    const distinct = [...new Set(statements)];
    for (let at = 0; at < distinct.length; at += BATCH)
      await server.sql(distinct.slice(at, at + BATCH).join(";"));
  };
  const { own, others } = generate(point);
  const all = [...own, ...others];
  await send([
    ...all.map(({ user }) => `CREATE USER ${user}`),
    ...all.map(({ database }) => `CREATE DATABASE ${database}`),
    ...all.flatMap(({ database, table }) =>
      table === "*" ? [] : `CREATE TABLE ${database}.${table} (id INT) ENGINE=MEMORY`,
    ),
    ...others.map(grantStatement),
  ]);

  const changed = own.map((one, index) =>
    index > 0 ? one : { ...one, privileges: [...one.privileges, "DELETE"] },
  );
  const grants = (phase: Phase): readonly Grant[] => ({ empty: [], applied: own, changed })[phase];
  const blocks: Blocks = (phase) => grants(phase).map(block);
  const { port, requests } = await rig.link(server.port, point.delayMs);
  const env = {
    MYSQL_ENDPOINT: `${server.host}:${port}`,
    MYSQL_USERNAME: server.admin.username,
    MYSQL_PASSWORD: server.admin.password,
  };
  const mirror = process.env.GRANTWISE_BENCH_MYSQL_MIRROR;
  return {
    env,
    grants,
    blocks,
    vendor: () => vendorProvider(rig, { source: "petoju/mysql", mirror, blocks, env }),
    stage: {
      requests,
      clear: () => send(own.map(({ user }) => `REVOKE ALL, GRANT OPTION FROM ${user}`)),
      seed: () => send(own.map(grantStatement)),
      held: async () => (await server.sql(HELD)).map(({ line }) => line),
      expected: (phase) => [...grants(phase), ...others].flatMap(linesOf),
    },
  };
}
