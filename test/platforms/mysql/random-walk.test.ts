import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { MYSQL_SERVERS, useMysql } from "../../support/mysql.ts";
import { type Blocks, converge, stack } from "../../support/stack.ts";
import { connecting, grant, shown, writesDuring } from "./support.ts";

const ON_TABLE = ["SELECT", "INSERT", "UPDATE", "SELECT (id)", "SELECT (Total)", "UPDATE (id)"];

interface Place {
  readonly values: Record<string, string>;
  /** What follows ON. Roles have none. */
  readonly on?: string;
  readonly items: readonly string[];
}

function placesFor(flavor: string): Record<string, Place> {
  const dynamic = flavor === "mysql" ? ["BACKUP_ADMIN", "XA_RECOVER_ADMIN"] : ["BINLOG ADMIN"];
  return {
    server: { values: {}, on: "*.*", items: ["SELECT", "PROCESS", ...dynamic] },
    database: {
      values: { database: "shop" },
      on: "shop.*",
      items: ["SELECT", "INSERT", "EXECUTE", "CREATE VIEW"],
    },
    table: { values: { database: "shop", table: "orders" }, on: "shop.orders", items: ON_TABLE },
    routine: {
      values: { database: "PROCEDURE shop.ship" },
      on: "PROCEDURE shop.ship",
      items: ["EXECUTE", "ALTER ROUTINE"],
    },
    roles: { values: {}, items: ["reader", "writer", "auditor"] },
  };
}

interface Holding {
  readonly items: readonly string[];
  readonly option: boolean;
}

function grantsOf({ on }: Place, { items, option }: Holding, account: string): string[] {
  if (!on) return items.map((role) => `GRANT ${role} TO ${account}${option ? " WITH ADMIN OPTION" : ""}`);
  return items.map((item) => `GRANT ${item} ON ${on} TO ${account}${option ? " WITH GRANT OPTION" : ""}`);
}

/** A statement's items, with a column list taken apart: "SELECT (a, b)" gives two. */
function itemsIn(sql: string): string[] {
  const [, list = ""] = /^\w+ (.*?) (?:ON|TO|FROM) /.exec(sql.replace(/`|@`%`/g, "")) ?? [];
  return [...list.matchAll(/(\w[\w ]*?)(?: \((.*?)\))?(?:, |$)/g)].flatMap(([, name, columns]) =>
    columns ? columns.split(", ").map((column) => `${name} (${column})`) : [name ?? ""],
  );
}

describe.each(MYSQL_SERVERS)("%s", (name) => {
  const server = useMysql(name);
  const places = placesFor(server.flavor);
  const holding = ({ items }: Place) =>
    fc
      .record({ items: fc.subarray([...items]), option: fc.boolean() })
      .map((held) => ({ ...held, option: held.option && held.items.length > 0 }));
  const perPlace = <T>(make: (place: Place) => fc.Arbitrary<T | undefined>) =>
    fc.record(Object.fromEntries(Object.entries(places).map(([key, place]) => [key, make(place)])));
  const turn = fc.record({
    declared: perPlace((place) => fc.option(holding(place), { nil: undefined, freq: 8 })),
    grantedByHand: perPlace((place) => fc.option(holding(place), { nil: undefined, freq: 2 })),
    revokedByHand: perPlace(({ items }) => fc.option(fc.constantFrom(...items), { nil: undefined, freq: 2 })),
    lowerCase: fc.boolean(),
  });

  /** MariaDB lists columns in the order in which they were granted. */
  const sorted = async (account: string) =>
    (await shown(server, account))
      .map((line) =>
        line
          .split(/[ ,()]+/)
          .sort()
          .join(" "),
      )
      .sort();

  test("whatever is declared and edited by hand, the server ends up holding just what is declared", async () => {
    const walk = fc.asyncProperty(fc.array(turn, { minLength: 5, maxLength: 5 }), async (turns) => {
      await server.reset();
      await server.sql(`CREATE USER app; CREATE ROLE reader, writer, auditor; CREATE DATABASE shop;
        CREATE TABLE shop.orders (id INT, Total INT); CREATE PROCEDURE shop.ship() SELECT 1;
        ${["reader", "writer", "auditor"].map((role) => `GRANT ${role} TO root WITH ADMIN OPTION`).join(";")}`);
      const tf = stack(connecting(server, server.root));
      let earlier: Record<string, Holding | undefined> = {};

      for (const { declared, grantedByHand, revokedByHand, lowerCase } of turns) {
        const blocks: Record<string, Blocks[string]> = {};
        const model = ["DROP USER IF EXISTS model", "CREATE USER model"];
        for (const [key, place] of Object.entries(places)) {
          const [wanted, extra, taken] = [declared[key], grantedByHand[key], revokedByHand[key]];
          if (earlier[key] && extra) for (const sql of grantsOf(place, extra, "app")) await server.sql(sql);
          // The item may not be held.
          if (taken)
            await server.sql(`REVOKE ${taken}${place.on ? ` ON ${place.on}` : ""} FROM app`).catch(() => {});
          if (!wanted) continue;
          const privileges = wanted.items.map((item) => (lowerCase ? item.toLowerCase() : item));
          blocks[key] = grant({
            ...place.values,
            grant: wanted.option,
            ...(place.on ? { privileges } : { roles: wanted.items }),
          });
          model.push(...grantsOf(place, wanted, "model"));
        }

        let output = "";
        const writes = await writesDuring(server, async () => {
          ({ output } = await converge(tf, blocks));
        });
        // A twin that was granted the same from nothing shows what the server makes of the declaration.
        await server.sql(`${model.join(";")}; FLUSH PRIVILEGES`);
        expect(await sorted("app")).toEqual(await sorted("model"));

        for (const [index, sql] of writes.entries()) {
          const [key = "roles"] =
            Object.entries(places).find(([, { on }]) => sql.replaceAll("`", "").includes(` ON ${on} `)) ?? [];
          const kept = sql.startsWith("REVOKE")
            ? itemsIn(sql).filter((item) => declared[key]?.items.includes(item))
            : [];
          if (kept.length === 0) continue;
          // Only where MySQL has no other way to remove an option: announced, and restored at once.
          expect([server.flavor, key]).toEqual(["mysql", expect.stringMatching(/^(server|roles)$/)]);
          expect(kept.filter((item) => ["SELECT", "PROCESS"].includes(item))).toEqual([]);
          expect(output).toContain("for a moment");
          const restored = writes.slice(index + 1, index + 4).filter((next) => next.startsWith("GRANT"));
          expect(restored.flatMap(itemsIn)).toEqual(expect.arrayContaining(kept));
        }
        earlier = declared;
      }
    });
    await fc.assert(walk, {
      seed: Number(process.env.SEED ?? 7),
      numRuns: Number(process.env.RUNS ?? 4),
      endOnFailure: true,
    });
  });
});
