import { writeFile } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { databricksClient } from "../../../src/connect/databricks/client.ts";
import { databricksSettings } from "../../../src/connect/databricks/settings.ts";
import { type DatabricksOptions, startDatabricks } from "../../../src/sandbox/databricks/index.ts";
import { serve } from "../../../src/sandbox/serve.ts";
import { readSettings } from "../../../src/schema/settings.ts";
import type { Values } from "../../../src/schema/value.ts";
import { tempFolder } from "../../support/terraform.ts";

/** A client that sees none of this machine's logins. */
export function connect(given: Values, env: Record<string, string> = {}) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  vi.stubEnv("SYSTEM_OIDCREQUESTURI", "");
  const isolated = {
    DATABRICKS_CONFIG_FILE: devNull,
    DATABRICKS_CLI_PATH: "/nonexistent/databricks",
    ...env,
  };
  return databricksClient(readSettings(databricksSettings, given, isolated), stop.signal);
}

export async function whoIs(given: Values, env?: Record<string, string>): Promise<string> {
  const client = await connect(given, env);
  return `${(await client.caller()).name} by ${await client.authType()}`;
}

export async function simulator(options?: DatabricksOptions) {
  const server = await startDatabricks(options);
  onTestFinished(server.close);
  return server;
}

export async function mock(answer: (request: Request) => object) {
  const server = await serve({ fetch: (request) => Response.json(answer(request)) });
  onTestFinished(server.close);
  return server;
}

export async function fileWith(name: string, content: string | Buffer): Promise<string> {
  const path = join(await tempFolder(), name);
  await writeFile(path, content, { mode: 0o755 });
  return path;
}
