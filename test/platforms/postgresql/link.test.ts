import { expect, onTestFinished, test } from "vitest";
import { postgresql } from "../../../src/platforms/postgresql/index.ts";
import { readSettings } from "../../../src/schema/settings.ts";
import { usePostgresql } from "../../support/postgresql.ts";
import { holds, openShop } from "./support.ts";

const server = usePostgresql("postgresql-18");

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

test("going through many databases leaves few connections open", async () => {
  const platform = await open();
  const names = Array.from({ length: 10 }, (_, index) => `db${index}`);
  for (const name of names) await server.sql(`CREATE DATABASE ${name} STRATEGY file_copy`);
  for (const name of names) await platform.read(name, []);
  const sessions = "count(*)::int FROM pg_stat_activity WHERE usename = 'admin'";
  expect(await holds(server, sessions, "postgres")).toBeLessThan(8);
});
