import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { postgresql } from "../../../src/platforms/postgresql/index.ts";
import { readSettings } from "../../../src/schema/settings.ts";
import { usePostgresql } from "../../support/postgresql.ts";
import { converge, stack } from "../../support/stack.ts";
import { asOwner, connecting, grant, holds, openShop } from "./support.ts";

const server = usePostgresql("postgresql-18", {
  settings: { max_locks_per_transaction: "10", max_connections: "20", max_wal_senders: "0" },
});

async function open() {
  await openShop(server);
  const settings = readSettings(
    postgresql.settings,
    { host: server.host, port: server.port, ...server.admin },
    {},
  );
  const platform = await postgresql.open(settings, new AbortController().signal);
  onTestFinished(() => platform.close?.());
  return platform;
}

test("a database that was just read can be dropped, and is then absent", async () => {
  const platform = await open();
  await server.close();
  expect((await platform.read("shop")).absent).toBeUndefined();
  await server.sql("DROP DATABASE shop");
  expect((await platform.read("shop")).absent?.summary).toBe('There is no database "shop"');
});

test("the operator's own time limits do not end a transaction", async () => {
  const platform = await open();
  await server.sql("ALTER ROLE admin SET transaction_timeout = 300");
  const live = await platform.exclusively(
    "shop",
    async (session) => sleep(500).then(() => session.read([])),
    new AbortController().signal,
  );
  expect(live.absent).toBeUndefined();
});

test("going through many databases leaves few connections open", async () => {
  const platform = await open();
  const names = Array.from({ length: 10 }, (_, index) => `db${index}`);
  for (const name of names) await server.sql(`CREATE DATABASE ${name} STRATEGY file_copy`);
  for (const name of names) await platform.read(name, []);
  const sessions = "count(*)::int FROM pg_stat_activity WHERE usename = 'admin'";
  expect(await holds(server, sessions, "postgres")).toBeLessThan(8);
});

test("a grant on more tables than the server can lock is written in parts", async () => {
  await openShop(server);
  const names = Array.from({ length: 2500 }, (_, index) => `sales.v${index}`);
  for (let from = 0; from < names.length; from += 250) {
    const some = names.slice(from, from + 250);
    await asOwner(server, some.map((name) => `CREATE VIEW ${name} AS SELECT`).join(";"));
  }
  await expect(server.sql(`GRANT SELECT ON ${names} TO app`, "shop")).rejects.toThrow("out of shared memory");
  const readable = `count(*)::int FROM pg_class
    WHERE relnamespace = 'sales'::regnamespace AND relkind = 'v' AND has_table_privilege('app', oid, 'SELECT')`;
  const tf = stack(connecting(server));
  await converge(tf, { all: grant({}) });
  expect(await holds(server, readable)).toBe(names.length);
  await converge(tf, {});
  expect(await holds(server, readable)).toBe(0);
});
