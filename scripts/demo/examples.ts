import { join } from "node:path";
import type { Environment } from "../../test/support/command.ts";
import { startMysql } from "../../test/support/mysql-daemon.ts";
import { imitateAurora, MysqlServer } from "../../test/support/mysql-server.ts";
import { MissingProgram, program } from "../../test/support/programs.ts";
import type { Outcome } from "../../test/support/terraform-events.ts";
import { Workspace } from "../../test/support/terraform-workspace.ts";
import { heading, indented, type Say } from "./narration.ts";
import { inSandbox } from "./sandbox.ts";

const SERVER = "mysql-8.4";
const ON_SANDBOX = {
  "databricks-lockout": "a team shares its cluster, and can still manage it after a destroy",
  "unity-catalog-spelling": "privileges are spelt with a space, and stored with an underscore",
  "adls-default-acl": "the service adds base entries and a mask of its own",
  "lakeformation-shared-tags": "tag policies rest on tags that another account shares",
};

/** Applies an example, plans again and destroys. `inspect` adds lines about what the apply left. */
type Cycle = (example: string, env: Environment, inspect?: () => Promise<string[]>) => Promise<string[]>;

/** They run at the same time, and are told in order. One that lacks a program says how to get it. */
export async function runExamples(mirror: string, folder: string, say: Say): Promise<void> {
  say(heading("The same engine as a Terraform provider"));
  const lack = await program("terraform").then(() => undefined, explainLack);
  if (lack) return say(indented(lack.join("\n")));

  const cycle: Cycle = async (example, env, inspect) => {
    const tf = await Workspace.create(join(folder, example), { env, mirrors: [mirror] });
    await tf.copyExample(example);
    const applied = [...told("apply", await tf.apply()), ...((await inspect?.()) ?? [])];
    const again = await tf.plan();
    if (again.code !== 0) throw new Error(`The second plan of ${example} is not empty:\n${again.output}`);
    return [...applied, "terraform plan: no changes", ...told("destroy", await tf.destroy())];
  };
  const stories = [
    ...Object.entries(ON_SANDBOX).map(([example, point]) => ({
      title: `examples/${example}, on the sandbox: ${point}`,
      lines: inSandbox((env) => cycle(example, env)),
    })),
    {
      title: "examples/mysql-roles, on a throw-away MySQL, as a limited RDS-style admin",
      lines: onMysql(cycle).catch(explainLack),
    },
  ];
  const ended = Promise.allSettled(stories.map(({ lines }) => lines));
  try {
    for (const { title, lines } of stories) say(`${heading(title)}\n${indented((await lines).join("\n"))}`);
  } finally {
    await ended;
  }
}

function explainLack(error: unknown): string[] {
  if (error instanceof MissingProgram) return [`Skipped. ${error.message}`];
  throw error;
}

function told(command: string, { output, warnings }: Outcome): string[] {
  const tally = /complete! Resources: (.*)\./.exec(output)?.[1];
  const warned = new Set(warnings.map(({ summary }) => indented(`Warning: ${summary}`)));
  return [`terraform ${command}: ${tally}`, ...warned];
}

async function onMysql(cycle: Cycle): Promise<string[]> {
  const mysql = await startMysql(SERVER);
  const server = new MysqlServer(SERVER, () => mysql.details);
  try {
    await server.reset();
    await imitateAurora(server);
    const before = await accounts(server);
    const added = async (): Promise<string[]> =>
      (await accounts(server)).filter((account) => !before.includes(account));
    const env = {
      TF_VAR_endpoint: server.endpoint,
      TF_VAR_username: server.admin.username,
      TF_VAR_password: server.admin.password,
    };
    const lines = await cycle("mysql-roles", env, async () => {
      const shown = [`SHOW GRANTS, on MySQL ${mysql.details.variables.version}:`];
      for (const account of await added()) shown.push(...(await server.grants(account)).map(indented));
      return shown;
    });
    const left = await added();
    if (left.length > 0) throw new Error(`Destroy left accounts behind: ${left.join(", ")}.`);
    return [...lines, "The server has the accounts that it started with."];
  } finally {
    await server.close();
    await mysql.stop();
  }
}

async function accounts(server: MysqlServer): Promise<string[]> {
  const rows = await server.sql(
    "SELECT CONCAT(QUOTE(User), '@', QUOTE(Host)) AS account FROM mysql.user ORDER BY User, Host",
  );
  return rows.map((row) => row.account);
}
