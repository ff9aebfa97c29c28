import { join } from "node:path";
import { databricksLogins } from "../../src/sandbox/databricks/logins.ts";
import { type Environment, hermeticEnvironment, launch } from "../../test/support/command.ts";
import { heading, indented, type Say } from "./narration.ts";
import { inSandbox } from "./sandbox.ts";

const POLICIES = join(import.meta.dirname, "../../examples/policy");
const POLICY = "unity-catalog.yaml";
const OTHERS = ["databricks.yaml", "adls.yaml", "lakeformation.yaml"];
const TABLE = "main.sales.orders";

/** Runs the real command on the sample policies. An exit code that the story does not expect ends it. */
export function tour(cli: string, home: string, say: Say): Promise<void> {
  return inSandbox(async (sandbox) => {
    const grantwise = async (line: string, expected: number = 0, login: Environment = {}): Promise<void> => {
      const env = hermeticEnvironment(home, { ...sandbox, ...login });
      const args = [cli, ...line.split(" ")];
      const { code, output } = await launch(process.execPath, args, { cwd: POLICIES, env }).finished;
      // An apply begins by showing the plan again.
      const shown =
        line.startsWith("apply") && code === 0 ? output.replace(/^.*\n(?=Plan: )/s, "...\n") : output;
      say(`$ grantwise ${line}\n${indented(shown)}`);
      if (code !== expected) throw new Error(`grantwise ${line} exited with ${code}, not ${expected}.`);
    };

    say(heading(`Planning and applying examples/policy/${POLICY}, on a simulated Databricks workspace`));
    await grantwise(`plan -f ${POLICY}`);
    await grantwise(`apply -f ${POLICY} --auto-approve`);

    say(heading(`Somebody lets the analysts modify ${TABLE}, by hand. The next plan finds it`));
    await grantByHand(sandbox, "analysts", "MODIFY");
    await grantwise(`plan -f ${POLICY} --detailed-exitcode`, 2);
    await grantwise(`apply -f ${POLICY} --auto-approve`);

    say(heading("Who can read that table? An admin asks, as only admins see who is in a group"));
    const admin = { DATABRICKS_TOKEN: databricksLogins.admin.secret };
    await grantwise(`who-can table:${TABLE} --privilege select -f ${POLICY}`, 0, admin);

    say(heading("A policy that would lock its own operator out is refused"));
    await grantwise("apply -f lock-out.yaml --auto-approve", 1);

    say(heading("Nothing is left to do"));
    await grantwise(`plan -f ${POLICY} --detailed-exitcode`);

    say(heading("The other cloud services take the same format"));
    for (const file of OTHERS) await grantwise(`apply -f ${file} --auto-approve`);
  });
}

async function grantByHand(env: Environment, principal: string, privilege: string): Promise<void> {
  const response = await fetch(`${env.DATABRICKS_HOST}/api/2.1/unity-catalog/permissions/table/${TABLE}`, {
    method: "PATCH",
    headers: { authorization: `Bearer ${env.DATABRICKS_TOKEN}`, "content-type": "application/json" },
    body: JSON.stringify({ changes: [{ principal, add: [privilege] }] }),
  });
  if (!response.ok) throw new Error(`The grant by hand was refused: ${await response.text()}`);
}
