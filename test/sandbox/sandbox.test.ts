import { expect, onTestFinished, test, vi } from "vitest";
import { databricks } from "../../src/sandbox/databricks/offering.ts";
import { shellLines } from "../../src/sandbox/describe.ts";
import { type Choices, type Environment, openSandbox } from "../../src/sandbox/sandbox.ts";
import { succeed } from "../support/command.ts";

async function open(choices: Partial<Choices>, env: Environment = {}, offerings = [databricks]) {
  const sandbox = await openSandbox(offerings, { logins: [], switches: [], ...choices }, env);
  onTestFinished(sandbox.close);
  return sandbox;
}

test("the caller's own credentials go, and nothing else does", async () => {
  const env = {
    DATABRICKS_HOST: "real",
    DATABRICKS_CONFIG_PROFILE: "real",
    ARM_CLIENT_SECRET: "real",
    PATH: "/bin",
  };
  const { changes } = await open({}, env);
  expect(Object.values({ ...env, ...changes })).not.toContain("real");
  expect(changes).not.toHaveProperty("PATH");
});

test("a proxy is told to leave loopback alone", async () => {
  const { changes } = await open({}, { https_proxy: "set", NO_PROXY: ".internal" });
  expect(changes).toMatchObject({ no_proxy: ".internal,127.0.0.1", NO_PROXY: ".internal,127.0.0.1" });
});

test.each([
  [{ logins: ["admin"] }, "SIMULATOR=LOGIN"],
  [{ logins: ["databricks=root"] }, 'databricks has no login "root". Use one of: user, service-principal'],
  [{ logins: ["snow=admin"] }, 'There is no simulator "snow"'],
  [{ switches: ["pages=empty"] }, "SIMULATOR.SWITCH=VALUE"],
  [{ switches: ["databricks.pages=none"] }, "Use one of: full, short, empty."],
])("%j is refused before anything starts", async (choices, message) => {
  const start = vi.fn();
  await expect(open(choices, {}, [{ ...databricks, start }])).rejects.toThrow(message);
  expect(start).not.toHaveBeenCalled();
});

test("when one simulator fails to start, the others are stopped", async () => {
  const close = vi.fn();
  const first = { ...databricks, start: async () => ({ url: "", env: {}, requests: [], close }) };
  const second = { ...databricks, start: () => Promise.reject(new Error("no port")) };
  await expect(open({}, {}, [first, second])).rejects.toThrow("no port");
  expect(close).toHaveBeenCalledOnce();
});

test("a shell reads the printed values back unchanged", async () => {
  const value = `it's "$HOME" \\ \n*`;
  const script = [...shellLines({ KEPT: value, GONE: undefined }), 'printf %s "$KEPT$GONE"'].join("\n");
  expect((await succeed("/bin/sh", ["-c", script], { env: { GONE: "x" } })).stdout).toBe(value);
});
