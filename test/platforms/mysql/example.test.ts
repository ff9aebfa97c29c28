import { beforeEach, describe, expect, test } from "vitest";
import { AURORA_ROLES, imitateAurora, useMysql } from "../../support/mysql.ts";
import { workspace } from "../../support/terraform.ts";
import { shown } from "./support.ts";

describe.each([
  ["mysql-8.0", "terraform"],
  ["mysql-8.4", "opentofu"],
  ["mariadb", "terraform"],
] as const)("examples/mysql-roles on %s under %s", (name, tool) => {
  const server = useMysql(name);
  beforeEach(() => server.reset());
  const accounts = async () =>
    (await server.sql("SELECT User FROM mysql.user ORDER BY 1")).map(({ User }) => User);

  test("applies, plans empty and destroys, as a master user without SUPER", async () => {
    await imitateAurora(server);
    const before = await accounts();
    const { username, password } = server.admin;
    const env = { TF_VAR_endpoint: server.endpoint, TF_VAR_username: username, TF_VAR_password: password };
    const tf = await workspace({ tool, env });
    await tf.copyExample("mysql-roles");

    expect((await tf.apply()).warnings).toEqual([]);
    const dba = await shown(server, "'dba'@'%'");
    const [privileges = ""] = dba.filter((line) => line.endsWith(" ON *.* WITH GRANT OPTION"));
    expect(privileges.split(", ")).toHaveLength(24);
    const roles = dba.filter((line) => line !== privileges);
    expect(roles.every((line) => line.endsWith(" WITH ADMIN OPTION"))).toBe(true);
    expect(
      roles
        .join()
        .match(/AWS_\w+/g)
        ?.sort(),
    ).toEqual([...AURORA_ROLES].sort());
    expect(await shown(server, "'analyst'@'%'")).toEqual([
      "PROCESS ON *.*",
      "SELECT, INSERT, REFERENCES ON scratch.* WITH GRANT OPTION",
      "reader",
    ]);
    expect(await shown(server, "reader")).toEqual(["SELECT ON shop.*"]);
    expect(JSON.stringify(await tf.state())).not.toContain("example-password");

    expect((await tf.plan()).code).toBe(0);
    expect((await tf.destroy()).warnings).toEqual([]);
    expect(await accounts()).toEqual(before);
  });
});
