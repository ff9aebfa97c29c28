import { beforeEach, describe, expect, test } from "vitest";
import { useMysql } from "../../support/mysql.ts";
import { converge, expectSettled, stack } from "../../support/stack.ts";
import { APP, connecting, defaultRoles, grant, shown } from "./support.ts";

describe.each(["mysql-8.0", "mysql-8.4", "mysql-9"] as const)(
  "%s, with SELECT on two grant tables only",
  (name) => {
    const server = useMysql(name);
    beforeEach(async () => {
      await server.reset();
      await server.sql(`CREATE USER ${APP}; CREATE ROLE reader, \`odd\`\`, one\`; CREATE DATABASE shop;
      CREATE TABLE shop.\`a ON b\` (Id INT, \`x\`\`, y\` INT); CREATE TABLE shop.t (id INT); CREATE PROCEDURE shop.Ship() SELECT 1;
      REVOKE SELECT ON *.* FROM admin; GRANT SELECT ON mysql.user TO admin; GRANT SELECT ON mysql.db TO admin;
      GRANT SELECT ON shop.* TO admin; GRANT PROXY ON etl TO admin WITH GRANT OPTION`);
    });

    test("every level is read as the tables would give it, and its drift is seen", async () => {
      const blocks = {
        global: grant({ privileges: ["PROCESS", "BACKUP_ADMIN"], grant: true }),
        database: grant({ database: "shop", privileges: ["ALL"] }),
        table: grant({ database: "shop", table: "t", privileges: ["ALL"], grant: true }),
        columns: grant({
          database: "shop",
          table: "a ON b",
          privileges: ["SELECT (id, `x``, y`)", "SHOW VIEW"],
        }),
        routine: grant({ database: "PROCEDURE shop.ship", privileges: ["EXECUTE"] }),
        proxy: grant({ database: "PROXY etl@%", privileges: ["PROXY"] }),
        roles: grant({ roles: ["reader", "odd`, one"], grant: true }),
      };
      const tf = stack(connecting(server));
      await converge(tf, blocks);
      tf.reconfigure(connecting(server, server.root));
      await expectSettled(tf, blocks);

      tf.reconfigure(connecting(server));
      await server.sql(`REVOKE reader FROM ${APP}; GRANT UPDATE (ID) ON shop.\`a ON b\` TO ${APP}`);
      expect((await converge(tf, blocks)).changes).toEqual({ roles: "update", columns: "update" });
      await converge(tf, {});
      expect(await shown(server)).toEqual([]);
    });

    test("default roles are not taken to be none", async () => {
      const { errors } = await stack(connecting(server)).plan({ active: defaultRoles([]) });
      expect(errors.map(({ summary }) => summary)).toEqual(["`admin`@`%` may not read default roles"]);
    });
  },
);
