/** Runs on Windows: launches the provider in the given folder as Terraform does, and prints what came of it. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { call, launchPlugin } from "../terraform/protocol/plugin-client.ts";

async function main(folder: string) {
  // It is what `launchPlugin` starts.
  process.execPath = join(folder, String(readdirSync(folder).find((name) => name.endsWith(".exe"))));
  const { handshake, dial, exited } = await launchPlugin([], folder);
  const session = dial();
  const servesMysql = (await call(session, "GetProviderSchema")).reply.includes("mysql_grant");
  await call(session, "Shutdown");
  console.log(JSON.stringify({ handshake, servesMysql, code: (await exited).code }));
}

void main(String(process.argv[2]));
