import { beforeEach, describe, expect, test } from "vitest";
import { useMysql } from "../../support/mysql.ts";
import { converge, expectSettled, stack } from "../../support/stack.ts";
import { connecting, grant } from "./support.ts";

const USERS = Array.from({ length: 400 }, (_, index) => `app_${index}`);

const blocksFor = (users: readonly string[]) =>
  Object.fromEntries(users.map((user) => [user, grant({ user, database: "shop", privileges: ["SELECT"] })]));

describe.each(["mysql-8.4", "mariadb"] as const)("on %s", (name) => {
  const server = useMysql(name);

  beforeEach(async () => {
    await server.reset();
    await server.sql(`CREATE USER ${USERS.join()}`);
  });

  test("blocks share their writes, and a plan's reads do not grow with them", async () => {
    const tf = stack(connecting(server), "in-process");
    const blocks = blocksFor(USERS);
    const applied = await server.statementsDuring(() => tf.tryApply(blocks));
    expect(applied.filter((sent) => sent.includes("GRANT SELECT")).length).toBeLessThan(USERS.length / 3);
    const planned = await server.statementsDuring(() => expectSettled(tf, blocks));
    expect(planned.filter((sent) => sent.includes("FROM mysql.db")).length).toBeLessThan(10);
  });

  test("one block does not make the server go through everybody's accounts", async () => {
    const rowsScanned = async () => {
      const counters = await server.sql("SHOW GLOBAL STATUS LIKE 'Handler_read%next'");
      return counters.reduce((sum, { Value }) => sum + Number(Value), 0);
    };
    const tf = stack(connecting(server), "in-process");
    const blocks = blocksFor(["app_7"]);
    await converge(tf, blocks);
    const scannedByPlan = async () => {
      const before = await rowsScanned();
      await expectSettled(tf, blocks);
      return (await rowsScanned()) - before;
    };
    const amongFew = await scannedByPlan();
    await server.sql(`CREATE USER ${USERS.map((user) => `other_${user}`).join()}`);
    expect((await scannedByPlan()) - amongFew).toBeLessThan(USERS.length / 2);
  });
});
