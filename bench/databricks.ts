import pLimit from "p-limit";
import pThrottle from "p-throttle";
import { lineOf, OWNER, type Permission, permissionsAt, type serve } from "./databricks-server.ts";
import type { Case, Contender, Point } from "./frame/case.ts";
import { replay } from "./frame/contenders.ts";
import {
  type Block,
  type Blocks,
  terraformFloor,
  throughTerraform,
  vendorProvider,
} from "./frame/terraform.ts";

function block({ shape }: Point, { job, group, level }: Permission, index: number): Block {
  const authoritative = shape === "objects" ? null : false;
  const id = `/jobs/${job}`;
  const entry = `access_control {\ngroup_name = "${group}"\npermission_level = "${level}"\n}`;
  return {
    type: "databricks_permissions",
    name: `p${index}`,
    body: `job_id = "${job}"\n${authoritative === false ? "authoritative = false\n" : ""}${entry}`,
    importId: authoritative === null ? id : undefined,
    state: {
      id,
      job_id: job,
      object_type: "job",
      access_control: [{ group_name: group, permission_level: level }],
      ...(authoritative === false && { authoritative }),
    },
  };
}

/**
 * The least that the vendor's provider sends for each block, ten blocks at a time and at its default of 15
 * requests a second: a read to plan; the write and a read to create. Its look-ups of the caller are left out.
 */
function vendorReplay(env: Readonly<Record<string, string>>, all: readonly Permission[]): Contender {
  const send = pThrottle({ limit: 15, interval: 1000 })(async (job: string, list?: object[]) => {
    const reply = await fetch(`${env.DATABRICKS_HOST}/api/2.0/permissions/jobs/${job}`, {
      method: list ? "PUT" : "GET",
      headers: { authorization: `Bearer ${env.DATABRICKS_TOKEN}` },
      body: list && JSON.stringify({ access_control_list: list }),
    });
    const text = await reply.text();
    if (!reply.ok) throw new Error(text);
  });
  const owner = { user_name: OWNER, permission_level: "IS_OWNER" };
  return replay("databricks/databricks", {
    plan: () => pLimit(10).map(all, ({ job }) => send(job)),
    apply: () =>
      pLimit(10).map(all, async ({ job, group, level }) => {
        await send(job, [{ group_name: group, permission_level: level }, owner]);
        await send(job);
      }),
  });
}

export const cases: Case[] = [
  {
    name: "Databricks, Terraform",
    platform: "databricks",
    door: "terraform",
    unit: "blocks",
    works: ["apply", "plan", "import", "change", "destroy"],
    sizes: [1, 100, 1000],
    delays: [20],
    shapes: ["objects", "principals"],
    targets: [
      { work: "plan", size: 1000, delayMs: 20, speedup: 5, requests: 1001 },
      { work: "apply", size: 1000, delayMs: 20, speedup: 5 },
      { work: "plan", size: 1000, delayMs: 20, shape: "principals", requests: 51 },
    ],
    async open(point, rig) {
      const server = await rig.apart<typeof serve>(new URL("databricks-server.ts", import.meta.url), point);
      const env = await server.env();
      const blocks: Blocks = (phase) =>
        permissionsAt(point, phase).map((each, index) => block(point, each, index));
      const vendor = async (): Promise<Contender> => {
        const mirror = process.env.GRANTWISE_BENCH_DATABRICKS_MIRROR;
        const real = await vendorProvider(rig, { source: "databricks/databricks", mirror, blocks, env });
        return real ?? vendorReplay(env, permissionsAt(point, "applied"));
      };
      return {
        contenders: [
          await throughTerraform(rig, { blocks, env }),
          // The vendor has no block for one principal.
          point.shape === "objects" ? await vendor() : undefined,
          await terraformFloor(rig, blocks),
        ],
        clear: () => server.hold("empty"),
        seed: () => server.hold("applied"),
        held: server.held,
        expected: (phase) => permissionsAt(point, phase).map(lineOf),
        requests: server.requests,
      };
    },
  },
];
