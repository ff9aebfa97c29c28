/** `npm start`: applies examples/mysql-roles to a throw-away MySQL, with real Terraform. */
import { join } from "node:path";
import { buildOnce } from "../test/support/built.ts";
import { startMysql } from "../test/support/mysql-daemon.ts";
import { imitateAurora, MysqlServer } from "../test/support/mysql-server.ts";
import { MissingProgram } from "../test/support/programs.ts";
import { scratch } from "../test/support/scratch.ts";
import { Workspace } from "../test/support/terraform-workspace.ts";

const EXAMPLE = "mysql-roles";
const SERVER = "mysql-8.4";

function heading(text: string): void {
  console.log(`\n==> ${text}`);
}

/** Runs Terraform in plain view. Any exit code but 0 ends the demo. */
async function terraform(tf: Workspace, ...args: string[]): Promise<void> {
  const { code, output } = await tf.run(...args);
  process.stdout.write(output);
  if (code !== 0) throw new Error(`terraform ${args.join(" ")} exited with ${code}.`);
}

async function accounts(server: MysqlServer): Promise<string[]> {
  const rows = await server.sql(
    "SELECT CONCAT(QUOTE(User), '@', QUOTE(Host)) AS account FROM mysql.user ORDER BY User, Host",
  );
  return rows.map((row) => row.account);
}

async function show(server: MysqlServer, tf: Workspace): Promise<void> {
  const before = await accounts(server);
  const added = async (): Promise<string[]> =>
    (await accounts(server)).filter((account) => !before.includes(account));

  heading(`Applying examples/${EXAMPLE} as a limited, RDS-style admin`);
  await terraform(tf, "apply", "-auto-approve");

  heading("What the server now holds (SHOW GRANTS)");
  for (const account of await added()) {
    console.log([account, ...(await server.grants(account))].join("\n  "));
  }

  heading("Planning again, which has to find nothing to do");
  await terraform(tf, "plan", "-detailed-exitcode");

  heading("Destroying");
  await terraform(tf, "destroy", "-auto-approve");
  const left = await added();
  if (left.length > 0) throw new Error(`Destroy left accounts behind: ${left.join(", ")}.`);
  heading("Done. The server has the accounts that it started with.");
}

async function demo(): Promise<void> {
  heading("Building the provider and starting a throw-away MySQL");
  const folder = await scratch("demo");
  const [{ mirror }, mysql] = await Promise.all([buildOnce(join(folder.path, "built")), startMysql(SERVER)]);
  const server = new MysqlServer(SERVER, () => mysql.details);
  try {
    await server.reset();
    await imitateAurora(server);
    console.log(`MySQL ${mysql.details.variables.version} is listening on ${server.endpoint}.`);
    const env = {
      TF_VAR_endpoint: server.endpoint,
      TF_VAR_username: server.admin.username,
      TF_VAR_password: server.admin.password,
    };
    const tf = await Workspace.create(folder.path, { env, mirrors: [mirror] });
    await tf.copyExample(EXAMPLE);
    await show(server, tf);
  } finally {
    await server.close();
    await mysql.stop();
    await folder.remove();
  }
}

await demo().catch((error) => {
  console.error(error instanceof MissingProgram ? error.message : error);
  process.exit(1);
});
