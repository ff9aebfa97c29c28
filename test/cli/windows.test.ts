/** Runs only where GRANTWISE_WINDOWS_NODE is the path of a node.exe, and `wine` is on PATH. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { bundle } from "../../scripts/build.ts";
import { readTree, VENDOR, writeTree } from "../adopt/support.ts";
import { hermeticEnvironment, launch, succeed } from "../support/command.ts";
import { built, tempFolder } from "../support/terraform.ts";

const NODE = process.env.GRANTWISE_WINDOWS_NODE ?? "";

test.runIf(NODE)(
  "under Wine, adopt runs and install makes an .exe that serves over loopback",
  async () => {
    const home = await tempFolder();
    const env = hermeticEnvironment(home, { WINEDEBUG: "-all", WINEDLLOVERRIDES: "mscoree,mshtml=" });
    onTestFinished(async () => void (await launch("wineserver", ["--kill"], { env }).finished));
    const cwd = await writeTree({
      "main.tf": 'module "m" { source = "./m" }\r\n',
      "m/main.tf": `${VENDOR}resource "mysql_role" "a" { name = "a" }`,
    });
    async function wine(...args: string[]): Promise<string> {
      // Node for Windows cannot write to a Unix pipe.
      await succeed("sh", ["-c", 'wine "$@" </dev/null >"$HOME/output" 2>&1', "sh", ...args], { cwd, env });
      return readFile(join(home, "output"), "utf8");
    }
    await wine("winecfg", "-v", "win10");
    const { cli } = await built();

    expect(await wine(NODE, cli, "adopt")).toContain("module.m.mysql_role.a");
    await wine(NODE, cli, "adopt", "--undo");
    expect(Object.keys(await readTree(cwd))).toHaveLength(2);

    const folder = String(/provider in (.*windows_amd64)/.exec(await wine(NODE, cli, "install"))?.[1]);
    await bundle(join(import.meta.dirname, "windows-client.ts"), join(home, "client"));
    expect(JSON.parse(await wine(NODE, join(home, "client/main.js"), folder))).toEqual({
      handshake: expect.stringMatching(/^1\|6\|tcp\|127\.0\.0\.1:\d+\|grpc\|/),
      servesMysql: true,
      code: 0,
    });
  },
  300_000,
);
