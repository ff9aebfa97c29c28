import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { DelayProxy } from "../support/delay-proxy.ts";
import { useMysql } from "../support/mysql.ts";
import { cli, startCli, tempFolder, workspace } from "../support/terraform.ts";

const server = useMysql("mysql-8.4");
const env = () => ({
  MYSQL_ENDPOINT: server.endpoint,
  MYSQL_USERNAME: server.admin.username,
  MYSQL_PASSWORD: server.admin.password,
});
let cwd: string;
const run = (line: string) => cli(line.split(" "), { cwd, env: env() });
const edit = async (change: (text: string) => string) => {
  const file = join(cwd, "grantwise.yaml");
  await writeFile(file, change(await readFile(file, "utf8")));
};

beforeEach(async () => {
  await server.reset();
  await server.sql(`CREATE DATABASE shop; CREATE TABLE shop.orders (id INT); CREATE USER app, app_bi; CREATE ROLE app_reader;
    GRANT SELECT ON shop.* TO app_reader; GRANT app_reader TO app_bi; SET DEFAULT ROLE app_reader TO app_bi;
    GRANT INSERT, SELECT (id) ON shop.orders TO app WITH GRANT OPTION; GRANT SELECT ON \`\${x}\`.* TO app`);
  cwd = await tempFolder();
  await writeFile(
    join(cwd, "grantwise.yaml"),
    (await run("import --platform mysql --principals app*")).stdout,
  );
});

test("import, edit, review, apply and offboard", async () => {
  expect(await run("plan --detailed-exitcode")).toMatchObject({ code: 0, stderr: "" });
  expect((await run("who-can table:shop.orders --privilege select --format csv")).stdout).toContain(
    "mysql,app_bi@%,database:shop,SELECT,role app_reader,mysql\n",
  );
  expect(await run("access APP_BI --expect-none")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("still has access"),
  });

  await edit((text) => text.replace(/.*to: "?app_bi.*\n/, ""));
  const planned = await run("plan --detailed-exitcode --statements --out plan.json");
  expect(planned.code).toBe(2);
  expect(planned.stdout).toBe(`mysql (mysql at ${server.endpoint}, as admin@%)
  app_bi@%
    - role:app_reader  MEMBER

  Statements
    REVOKE \`app_reader\`@\`%\` FROM \`app_bi\`@\`%\`

Plan: 0 to grant, 1 to revoke.
`);
  expect((await run("plan --format markdown")).stdout).toContain(
    "| revoke | <code>role&#58;app&#95;reader</code> |",
  );
  expect(await run("apply")).toMatchObject({ code: 1, stderr: expect.stringContaining("--auto-approve") });
  expect(await run("apply plan.json")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("A new plan is empty"),
  });
  expect(await server.grants("app_bi")).toHaveLength(1);
  expect((await run("access app_bi --expect-none")).code).toBe(0);
  expect((await run("access app_bi app --expect-none")).code).toBe(1);

  const { rows } = JSON.parse((await run("access --all --format json")).stdout);
  const owners = Object.fromEntries(rows.map(({ principal, ownedBy }) => [principal, ownedBy]));
  expect(owners).toMatchObject({ "app@%": "mysql", "admin@%": null });
});

test("a saved plan holds no secret, and is refused once its steps would differ", async () => {
  await edit((text) =>
    text
      .replace("logins:\n", "logins:\n      - app_new@%\n")
      .replace("owns:", `connection: { password: "${server.admin.password}" }\n    owns:`),
  );
  await run("plan --out plan.json");
  const saved = await readFile(join(cwd, "plan.json"), "utf8");
  expect(saved).toContain("IDENTIFIED BY <secret>");
  expect(saved).not.toContain(server.admin.password);
  await server.sql("GRANT DROP ON shop.* TO app");
  expect(await run("apply plan.json")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Not approved:"),
  });
  expect(await server.sql("SELECT 1 FROM mysql.user WHERE User = 'app_new'")).toEqual([]);
  expect((await run("apply grantwise.yaml")).stderr).toContain("use -f");
});

test("a plan whose base had another target can be applied, and is never saved over a policy", async () => {
  await writeFile(
    join(cwd, "base.yaml"),
    (await run("import --platform mysql --principals admin")).stdout.replace("  mysql:", "  old:"),
  );
  expect((await run("plan --base base.yaml --out plan.json")).stderr).toContain(
    "released without being revoked",
  );
  expect(await run("apply plan.json")).toMatchObject({ code: 0, stderr: "" });
  expect((await run("plan --out base.yaml")).stderr).toContain("may be a policy");
});

test("import escapes a mark that would reorder its line, and still plans empty", async () => {
  await server.sql("GRANT SELECT ON `a\u202eb`.* TO app");
  const { stdout } = await run("import --platform mysql --principals app*");
  expect(stdout).toContain('"a\\u202eb"');
  await edit(() => stdout);
  expect((await run("plan --detailed-exitcode")).code).toBe(0);
});

test("Ctrl-C among the writes exits with 130 before any revoke, and the next apply finishes", async () => {
  const on = Array.from({ length: 900 }, (_, index) => `database:d${index}`);
  await edit((text) =>
    text.replace(/- .*to: "?app_bi.*/, `- { to: app_bi@%, on: [${on}], privileges: [SELECT] }`),
  );
  const proxy = await DelayProxy.start(server.port, 100);
  onTestFinished(() => proxy.close());
  const slow = { ...env(), MYSQL_ENDPOINT: `127.0.0.1:${proxy.port}` };
  const { child, finished } = await startCli(["apply", "--auto-approve"], { cwd, env: slow });
  const granted = async () => (await server.sql("SELECT 1 FROM mysql.db WHERE User = 'app_bi'")).length;
  await vi.waitUntil(granted, { timeout: 60_000, interval: 20 });
  child.kill("SIGINT");
  expect(await finished).toMatchObject({
    code: 130,
    stderr: expect.stringContaining("Run it again to finish"),
  });
  expect(await granted()).toBeLessThan(900);
  expect((await server.grants("app_bi")).join()).toContain("app_reader");
  expect((await run("apply --auto-approve")).code).toBe(0);
  expect(await granted()).toBe(900);
  expect((await server.grants("app_bi")).join()).not.toContain("app_reader");
});

test("what import prints as HCL is imported by Terraform with no change", async () => {
  const { stdout, stderr } = await run("import --platform mysql --principals app* --format hcl");
  expect(stderr).toBe("");
  expect(stdout.match(/^resource /gm)).toHaveLength(8);
  const tf = await workspace({ env: env() });
  await tf.write(stdout);
  expect((await tf.run("plan", "-no-color")).output).toContain(
    "8 to import, 0 to add, 0 to change, 0 to destroy",
  );
});
