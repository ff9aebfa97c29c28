import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { keepAliveAfterHead } from "../src/connect/azure/keep-alive.ts";
import { FILESYSTEM, READERS, type RemoteLake, type serve } from "./adls-lake.ts";
import type { Case, Phase, Point } from "./frame/case.ts";
import { CLI_WORKS, type Line, type Policy, throughCli } from "./frame/cli.ts";
import { times } from "./frame/random.ts";
import { replay } from "./frame/replay.ts";
import type { Rig } from "./frame/rig.ts";
import { type Block, terraformFloor, throughTerraform } from "./frame/terraform.ts";

type Details = ReturnType<RemoteLake["details"]>;
type Send = (method: string, target: string, acl?: string) => Promise<IncomingMessage>;

const USER_AGENT = "replay";
// As Go's client does.
keepAliveAfterHead(USER_AGENT);

const BASE = "user::rwx,group::r-x,other::---";

const permissionsIn = (phase: Phase, index = 0): string =>
  phase === "changed" && index === 0 ? "rwx" : "r-x";
const entryIn = (phase: Phase, index = 0): string => `group:${READERS}:${permissionsIn(phase, index)}`;

function body({ accountId }: Details, path: string, permissions: string, rest: string): string {
  return `storage_account_id = "${accountId}"\nfilesystem_name = "${FILESYSTEM}"\npath = "${path}"\n${rest}
ace {\ntype = "group"\nid = "${READERS}"\npermissions = "${permissions}"\n}`;
}

async function openLake({ delayMs }: Point, rig: Rig, treeSize: number) {
  const lake = await rig.apart<typeof serve>(new URL("./adls-lake.ts", import.meta.url), delayMs);
  await lake.reset(treeSize);
  const stage = { clear: () => lake.reset(treeSize), held: lake.held, requests: lake.requests };
  return { lake, stage, details: await lake.details() };
}

/** Bare requests, with no login around them. */
function sender({ certificate, token, url }: Details, rig: Rig): Send {
  const agent = new Agent({ ca: certificate, keepAlive: true });
  rig.defer(() => agent.destroy());
  return async (method, target, acl) => {
    const headers = {
      authorization: `Bearer ${token}`,
      "user-agent": USER_AGENT,
      "x-ms-version": "2023-11-03",
      ...(acl && { "x-ms-acl": acl }),
    };
    const sent = request(`${url}/datalake/${FILESYSTEM}/${target}`, { method, headers, agent }).end();
    const [reply] = await once(sent, "response");
    await once(reply.resume(), "end");
    return reply;
  };
}

const directories: Case = {
  name: "ADLS directories, Terraform",
  platform: "adls",
  door: "terraform",
  unit: "paths",
  works: ["apply", "plan", "import", "change", "destroy"],
  sizes: [1, 100, 1000],
  delays: [0, 20],
  shapes: ["objects"],
  // One request a path, and six to log in and to fetch the key.
  targets: [{ work: "plan", size: 1000, delayMs: 20, requests: 1006, peakMiB: 200, growth: 12 }],
  async open(point, rig) {
    const { stage, details } = await openLake(point, rig, 0);
    const paths = times(point.size, (index) => `d${index}`);
    const blocks = (phase: Phase): Block[] =>
      paths.map((path, index) => ({
        type: "azurerm_storage_data_lake_gen2_path",
        name: path,
        body: body(details, path, permissionsIn(phase, index), 'resource = "directory"'),
        importId: `https://datalake.dfs.core.windows.net/${FILESYSTEM}/${path}`,
      }));
    const send = sender(details, rig);
    const refresh = async (path: string): Promise<void> => {
      for (const action of ["getStatus", "getAccessControl"]) await send("HEAD", `${path}?action=${action}`);
    };
    const vendor = replay("hashicorp/azurerm (replayed requests)", paths, {
      plan: refresh,
      async apply(path) {
        await send("HEAD", `${path}?action=getStatus`);
        await send("PUT", `${path}?resource=directory`);
        await send("PATCH", `${path}?action=setAccessControl`, `${BASE},${entryIn("applied")}`);
        await refresh(path);
      },
    });
    return {
      ...stage,
      expected: (phase) =>
        phase === "empty" ? [] : paths.map((path, index) => `${path} ${entryIn(phase, index)}`),
      contenders: [
        await throughTerraform(rig, { blocks, env: details.env }),
        vendor,
        await terraformFloor(rig, blocks),
      ],
    };
  },
};

const tree: Case = {
  name: "ADLS recursive ACL, Terraform",
  platform: "adls",
  door: "terraform",
  unit: "paths",
  works: ["apply", "plan", "change", "destroy"],
  sizes: [100, 10_000, 100_000],
  delays: [0, 20],
  shapes: ["objects"],
  targets: [{ work: "apply", size: 100_000, delayMs: 20, speedup: 1 / 1.5, peakMiB: 200 }],
  async open(point, rig) {
    const { lake, stage, details } = await openLake(point, rig, point.size);
    const paths = await lake.paths();
    const blocks = (phase: Phase): Block[] => [
      {
        type: "grantwise_adls_acl",
        name: "tree",
        body: body(details, "tree", permissionsIn(phase), "recursive = true"),
      },
    ];
    const send = sender(details, rig);
    const bare = replay("bare service calls", ["tree"], {
      async apply(root) {
        const first = `${root}?action=setAccessControlRecursive&mode=modify`;
        for (let target: string | undefined = first; target; ) {
          const token: unknown = (await send("PATCH", target, entryIn("applied"))).headers[
            "x-ms-continuation"
          ];
          target = token ? `${first}&continuation=${encodeURIComponent(String(token))}` : undefined;
        }
      },
    });
    return {
      ...stage,
      expected: (phase) => (phase === "empty" ? [] : paths.map((path) => `${path} ${entryIn(phase)}`)),
      contenders: [
        await throughTerraform(rig, { blocks, env: details.env }),
        bare,
        await terraformFloor(rig, blocks),
      ],
    };
  },
};

const policy: Case = {
  name: "ADLS, CLI",
  platform: "adls",
  door: "cli",
  unit: "paths",
  works: CLI_WORKS,
  sizes: [1, 100, 1000, 10_000],
  delays: [0, 20],
  shapes: ["objects"],
  targets: [],
  async open(point, rig) {
    const { lake, stage, details } = await openLake(point, rig, point.size);
    const paths = await lake.paths();
    const granted = (phase: Phase): readonly string[] => (phase === "empty" ? [] : paths);
    const lines = (phase: Phase): Line[] =>
      granted(phase).map((path, index) => ({
        to: `group:${READERS}`,
        on: `path:datalake/${FILESYSTEM}/${path}`,
        privileges: [permissionsIn(phase, index)],
      }));
    const owns: Policy["owns"] = { objects: `path:datalake/${FILESYSTEM}/tree` };
    return {
      ...stage,
      expected: (phase) => granted(phase).map((path, index) => `${path} ${entryIn(phase, index)}`),
      contenders: [await throughCli(rig, { platform: "adls", owns, lines, env: details.env })],
    };
  },
};

export const cases: Case[] = [directories, tree, policy];
