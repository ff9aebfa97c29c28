import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { expect, onTestFinished, test } from "vitest";
import { databricksLogins, databricksSwitches } from "../../src/sandbox/databricks/index.ts";
import { cli, startCli } from "../support/terraform.ts";

const node = (script: string) => ["--", process.execPath, "--input-type=module", "-e", script];

/** Starts the command, and waits for its first output. */
async function started(args: readonly string[]) {
  const { child, finished } = await startCli(["sandbox", ...args]);
  onTestFinished(() => void child.kill());
  const [firstOutput] = await once(child.stdout ?? child, "data");
  return { child, finished, firstOutput: String(firstOutput) };
}

test("a command meets the chosen login and switches, not the caller's credentials, and sets the exit code", async () => {
  const script = `
    const { DATABRICKS_HOST: host, DATABRICKS_TOKEN: token } = process.env;
    const get = (path) => fetch(host + "/api/2.0/" + path, { headers: { authorization: "Bearer " + token } });
    console.log((await (await get("preview/scim/v2/Me")).json()).userName);
    console.log(await (await get("permissions/jobs/1")).text());
    console.log(Object.values(process.env).filter((value) => value === "real").length);
    process.exit(7);`;
  const options = ["--login", "Databricks=Admin", "--switch", "databricks.textErrors=true"];
  const env = {
    DATABRICKS_TOKEN: "real",
    DATABRICKS_CLIENT_SECRET: "real",
    ARM_ACCESS_KEY: "real",
    AWS_PROFILE: "real",
  };
  expect(await cli(["sandbox", ...options, ...node(script)], { env })).toMatchObject({
    code: 7,
    stdout: "admin@example.com\nINVALID_PARAMETER_VALUE: Job 1 does not exist.\n0\n",
    stderr: "",
  });
});

test("without a command it prints the environment and the logins, and serves until Ctrl-C", async () => {
  const { child, finished, firstOutput } = await started([]);
  const host = /^export DATABRICKS_HOST='(.*)'$/m.exec(firstOutput)?.[1];
  expect((await fetch(`${host}/api/2.0/preview/scim/v2/Me`)).status).toBe(401);
  child.kill("SIGINT");
  expect(await finished).toMatchObject({ code: 0, stderr: expect.stringContaining("* user ") });
});

test("the services outlast Ctrl-C, and a request to stop is passed on to the command", async () => {
  const { child, finished } = await started(node('console.log("up"); setTimeout(() => {}, 60_000);'));
  child.kill("SIGINT");
  child.kill("SIGTERM");
  expect((await finished).code).toBe(143);
});

test("a program that does not exist is named", async () => {
  expect(await cli(["sandbox", "--", "terraform plan"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: Cannot run "terraform plan"\n {2}.*separate words\.\n$/),
  });
});

test("--list and the manual name every login and switch", async () => {
  const { stdout } = await cli(["sandbox", "--list"]);
  const manual = await readFile("docs/sandbox-databricks.md", "utf8");
  for (const name of Object.keys({ ...databricksLogins, ...databricksSwitches })) {
    expect(stdout).toContain(` ${name}`);
    expect(manual).toContain(`| \`${name}\``);
  }
});
