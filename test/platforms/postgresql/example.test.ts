import { expect, test } from "vitest";
import { usePostgresql } from "../../support/postgresql.ts";
import { TOOLS, workspace } from "../../support/terraform.ts";
import { asOwner, can, holds, openShop } from "./support.ts";

const server = usePostgresql("postgresql-18");

test.each(TOOLS)("examples/postgresql-grants applies, settles and is destroyed under %s", async (tool) => {
  await openShop(server);
  const reporting = { username: "reporting", password: "reporting-test-password" };
  const { username: PGUSER, password: PGPASSWORD } = server.admin;
  const env = { PGHOST: server.host, PGPORT: String(server.port), PGUSER, PGPASSWORD };
  const tf = await workspace({ tool, env: { ...env, TF_VAR_reporting_password: reporting.password } });
  await tf.copyExample("postgresql-grants");
  await tf.apply();
  await asOwner(server, "CREATE TABLE sales.later ()");
  expect(await can(server, reporting, "SELECT FROM a, later")).toBe(true);
  expect(await can(server, reporting, "DELETE FROM a")).toBe(false);
  expect(await tf.plan()).toMatchObject({ code: 0, changes: [] });
  await tf.destroy();
  expect(await holds(server, "to_regrole('analysts')")).toBeNull();
  expect(await can(server, server.admin)).toBe(true);
});
