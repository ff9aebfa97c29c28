import { startPostgresql } from "../test/support/postgresql-daemon.ts";
import { PostgresqlServer } from "../test/support/postgresql-server.ts";
import type { Case, Opened, Phase, Point } from "./frame/case.ts";
import { CLI_WORKS, type Line, throughCli } from "./frame/cli.ts";
import { pick, times } from "./frame/random.ts";
import type { Rig } from "./frame/rig.ts";
import {
  type Block,
  type Blocks,
  terraformFloor,
  throughTerraform,
  vendorProvider,
} from "./frame/terraform.ts";

interface Grant {
  readonly role: string;
  readonly table: string;
  readonly privileges: readonly string[];
}

const FEW = 10;
/** Each table that a transaction creates takes a lock, and there are only so many. */
const BATCH = 500;

const HELD = `SELECT concat_ws(' ', grantee::regrole, relname, privilege_type, is_grantable) FROM pg_class, aclexplode(relacl)
  WHERE relnamespace = 'sales'::regnamespace AND grantee <> relowner`;

/**
 * Many roles with five tables each out of twenty, or a few roles that share out many tables. Crowded has many of
 * both: 100,000 grants are 1,000 roles on 10,000 tables.
 */
function generate({ shape, size }: Point): Grant[] {
  const sets: [string[], ...string[][]] = [["SELECT"], ["SELECT", "INSERT"], ["SELECT", "INSERT", "UPDATE"]];
  return times(size, (index) => {
    const [role, table] =
      shape === "crowded"
        ? [Math.floor(index / 100), index % Math.max(100, size / 10)]
        : shape === "principals"
          ? [Math.floor(index / 5), index % 20]
          : [index % FEW, index];
    return { role: `app_${role}`, table: `t${table}`, privileges: pick(sets, `${role} ${table}`) };
  });
}

function block({ role, table, privileges }: Grant, index: number): Block {
  const values = {
    role,
    database: "shop",
    schema: "sales",
    object_type: "table",
    objects: [table],
    privileges,
  };
  return {
    type: "postgresql_grant",
    name: `g${index}`,
    body: Object.entries(values)
      .map(([name, value]) => `${name} = ${JSON.stringify(value)}`)
      .join("\n"),
    state: { ...values, id: `${role}_shop_sales_table_${table}`, with_grant_option: false },
  };
}

function line({ role, table, privileges }: Grant): Line {
  return { to: role, on: `table:shop.sales.${table}`, privileges };
}

interface PostgresqlStage extends Opened {
  grants(phase: Phase): readonly Grant[];
}

async function openPostgresql(point: Point, rig: Rig): Promise<PostgresqlStage> {
  const daemon = await startPostgresql("postgresql-18");
  const server = new PostgresqlServer("postgresql-18", () => daemon.details);
  rig.defer(() => server.close().then(daemon.stop));
  await server.reset();
  await server.sql("ALTER ROLE admin RESET log_statement");
  await server.sql("CREATE DATABASE shop OWNER admin");

  const send = async (statements: readonly string[]): Promise<void> => {
    const distinct = [...new Set(statements)];
    for (let at = 0; at < distinct.length; at += BATCH)
      await server.sql(`SET ROLE admin; ${distinct.slice(at, at + BATCH).join(";")}; RESET ROLE`, "shop");
  };
  const own = generate(point);
  await send([
    "CREATE SCHEMA sales",
    ...own.flatMap(({ role, table }) => [`CREATE ROLE ${role}`, `CREATE TABLE sales.${table} ()`]),
  ]);

  const changed = own.map((one, index) =>
    index > 0 ? one : { ...one, privileges: [...one.privileges, "DELETE"] },
  );
  const grants = (phase: Phase): readonly Grant[] => ({ empty: [], applied: own, changed })[phase];
  const { port, requests } = await rig.link(server.port, point.delayMs);
  const env = {
    PGHOST: server.host,
    PGPORT: String(port),
    PGUSER: server.admin.username,
    PGPASSWORD: server.admin.password,
    PGSSLMODE: "disable",
    PGSUPERUSER: "false",
  };
  const stage: Opened["stage"] = {
    requests,
    clear: () => send(own.map(({ role, table }) => `REVOKE ALL ON sales.${table} FROM ${role}`)),
    seed: () =>
      send(own.map(({ role, table, privileges }) => `GRANT ${privileges} ON sales.${table} TO ${role}`)),
    held: async () => (await server.column(HELD, "shop")).map(String),
    expected: (phase) =>
      grants(phase).flatMap(({ role, table, privileges }) =>
        privileges.map((name) => `${role} ${table} ${name} f`),
      ),
  };
  return { stage, grants, env };
}

export const cases: Case[] = [
  {
    name: "PostgreSQL, Terraform",
    platform: "postgresql",
    door: "terraform",
    unit: "grants",
    works: ["apply", "plan", "change", "destroy"],
    sizes: [1, 100, 1000, 10_000],
    delays: [0, 10],
    shapes: ["objects", "principals"],
    targets: [
      { work: "plan", size: 1000, delayMs: 10, speedup: 5, peakMiB: 200 },
      { work: "apply", size: 1000, delayMs: 10, speedup: 3, peakMiB: 200 },
      { work: "plan", size: 1000, delayMs: 0, speedup: 2, peakMiB: 200, growth: 12 },
    ],
    async open(point, rig) {
      const { stage, grants, env } = await openPostgresql(point, rig);
      const blocks: Blocks = (phase) => grants(phase).map(block);
      const mirror = process.env.GRANTWISE_BENCH_POSTGRESQL_MIRROR;
      return {
        ...stage,
        contenders: await Promise.all([
          throughTerraform(rig, { blocks, env }),
          vendorProvider(rig, { source: "cyrilgdn/postgresql", mirror, blocks, env }),
          terraformFloor(rig, blocks),
        ]),
      };
    },
  },
  {
    name: "PostgreSQL, CLI",
    platform: "postgresql",
    door: "cli",
    unit: "grants",
    works: CLI_WORKS,
    sizes: [1, 100, 1000, 10_000, 100_000],
    delays: [0, 10],
    shapes: ["crowded"],
    targets: [{ work: "plan", size: 100_000, delayMs: 0, growth: 12, peakMiB: 1024 }],
    async open(point, rig) {
      const { stage, grants, env } = await openPostgresql(point, rig);
      const lines = (phase: Phase): Line[] => grants(phase).map(line);
      const policy = { platform: "postgresql", owns: { principals: "app_*" }, lines, env };
      return { ...stage, contenders: [await throughCli(rig, policy)] };
    },
  },
];
