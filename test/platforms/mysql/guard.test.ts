import { beforeEach, describe, expect, test } from "vitest";
import { MYSQL_SERVERS, useMysql } from "../../support/mysql.ts";
import { type Blocks, converge, stack } from "../../support/stack.ts";
import { APP, can, connecting, grant, shown, user, writesDuring } from "./support.ts";

const DEPLOYER = { username: "deployer", password: "deployer-password" };
const LOCKOUT = "This change would lock the operator out";

describe.each(MYSQL_SERVERS)("%s", (name) => {
  const server = useMysql(name);
  const asDeployer = () => stack(connecting(server, DEPLOYER));
  const manages = () => can(server, DEPLOYER, "SELECT 1 FROM mysql.db");
  const own = (values = {}) => user({ user: "deployer", ...values });
  const rights = grant({ role: "ops", privileges: ["SELECT", "CREATE USER"], grant: true });

  // All the operator's rights come through a role, as the master user's do on RDS.
  beforeEach(async () => {
    await server.reset();
    await server.sql(`CREATE USER ${APP}, deployer IDENTIFIED BY '${DEPLOYER.password}'; CREATE ROLE ops;
      GRANT SELECT, CREATE USER ON *.* TO ops WITH GRANT OPTION; GRANT ops TO deployer WITH ADMIN OPTION;
      SET DEFAULT ROLE ops ${server.flavor === "mysql" ? "TO" : "FOR"} deployer`);
  });

  async function expectRefused(tf: ReturnType<typeof stack>, blocks: Blocks): Promise<void> {
    const writes = await writesDuring(server, async () => {
      expect((await tf.tryApply(blocks)).errors.map(({ summary }) => summary)).toEqual([LOCKOUT]);
    });
    expect(writes).toEqual([]);
  }

  test("when its role loses its rights, the operator is given them directly, and the role keeps none", async () => {
    const tf = asDeployer();
    await converge(tf, { rights });
    expect((await converge(tf, {})).output).toContain("Access is kept for the operator");
    expect(await shown(server, "ops")).toEqual([]);
    expect(await shown(server, "deployer")).toContain("SELECT, CREATE USER ON *.* WITH GRANT OPTION");
    expect(await can(server, DEPLOYER, "GRANT SELECT, CREATE USER ON *.* TO ops WITH GRANT OPTION")).toBe(
      true,
    );
  });

  test("nothing is kept where the operator has another route", async () => {
    await server.sql("GRANT SELECT, CREATE USER ON *.* TO deployer WITH GRANT OPTION");
    const tf = asDeployer();
    const before = await shown(server, "deployer");
    await converge(tf, { rights });
    expect((await converge(tf, {})).warnings).toEqual([]);
    expect(await shown(server, "deployer")).toEqual(before);
  });

  test("two removals in one run cannot each rely on the other's route", async () => {
    const tf = asDeployer();
    await converge(tf, {
      rights,
      direct: grant({ user: "deployer", privileges: ["SELECT", "CREATE USER"], grant: true }),
    });
    await converge(tf, {});
    expect(await can(server, DEPLOYER, `GRANT SELECT, CREATE USER ON *.* TO ${APP}`)).toBe(true);
  });

  test("its role and its default role outlive the blocks that declared them", async () => {
    const tf = asDeployer();
    await converge(tf, {
      roles: grant({ user: "deployer", roles: ["ops"], grant: true }),
      active: {
        type: "mysql_default_roles",
        values: { user: "deployer", host: "%", roles: ["ops"] },
        dependsOn: ["roles"],
      },
    });
    await converge(tf, {});
    expect(await manages()).toBe(true);
  });

  test("declaring that it has no default role is refused", () =>
    expectRefused(asDeployer(), {
      active: { type: "mysql_default_roles", values: { user: "deployer", host: "%", roles: [] } },
    }));

  test("its own account is not dropped, nor cut off from its login", async () => {
    const tf = asDeployer();
    await tf.import({ own: own() }, "own", "deployer@%");
    await expectRefused(tf, {});
    await expectRefused(tf, { own: own({ plaintext_password: "another" }) });
    await expectRefused(tf, { own: own({ tls_option: "SSL" }) });
    await converge(tf, { own: own({ plaintext_password: DEPLOYER.password }) });
    expect(await manages()).toBe(true);
  });

  test.each(["deployer", ""])("an account '%s' that would be matched in its place is not created", (shadow) =>
    expectRefused(asDeployer(), { shadow: user({ user: shadow, host: "127.0.0.%" }) }),
  );

  test("a lock-out that only the server can foresee is taken back", async () => {
    const { errors } = await asDeployer().tryApply({ shadow: own({ host: "127.0.0.0/255.0.0.0" }) });
    expect(errors.map(({ summary }) => summary)).toEqual([
      "This change locked the operator out, and was taken back",
    ]);
    expect(await manages()).toBe(true);
  });

  test("a plan needs only to read, and protects the identity that will apply", async () => {
    const planner = { username: "planner", password: "planner-password" };
    await server.sql(
      `CREATE USER planner IDENTIFIED BY '${planner.password}'; GRANT SELECT ON mysql.* TO planner`,
    );
    const blocks = {
      active: { type: "mysql_default_roles", values: { user: "deployer", host: "%", roles: [] } },
    };
    expect((await stack(connecting(server, planner)).plan(blocks)).errors).toEqual([]);
    await expectRefused(stack(connecting(server, planner, { operator: "deployer@%" })), blocks);
  });
});
