import pLimit from "p-limit";
import pThrottle from "p-throttle";
import type { Case, Contender } from "./frame/case.ts";
import {
  type Block,
  type Blocks,
  terraformFloor,
  throughTerraform,
  vendorProvider,
} from "./frame/terraform.ts";
import { type Grant, grantsAt, linesOf, type serve } from "./unity-catalog-server.ts";

function block({ schema, group, privileges }: Grant, index: number): Block {
  const values = { schema, principal: group, privileges };
  const id = `schema/${schema}/${group}`;
  return {
    type: "databricks_grant",
    name: `g${index}`,
    body: `schema = "${schema}"\nprincipal = "${group}"\nprivileges = ${JSON.stringify(privileges)}`,
    importId: id,
    state: { ...values, id },
  };
}

/**
 * What the vendor's provider sends for each block, ten blocks at a time and at its default of 15 requests a
 * second: a read to plan; and to create, a read, the write, one poll and a last read.
 */
function replay(env: Readonly<Record<string, string>>, grants: readonly Grant[]): Contender {
  return {
    name: "databricks/databricks, replayed",
    kind: "replay",
    works: ["apply", "plan"],
    async run(work, limitSeconds) {
      const started = performance.now();
      const signal = AbortSignal.timeout(limitSeconds * 1000);
      const send = pThrottle({ limit: 15, interval: 1000 })(async (schema: string, changes?: object[]) => {
        const reply = await fetch(
          `${env.DATABRICKS_HOST}/api/2.1/unity-catalog/permissions/schema/${schema}`,
          {
            method: changes ? "PATCH" : "GET",
            headers: { authorization: `Bearer ${env.DATABRICKS_TOKEN}` },
            body: changes && JSON.stringify({ changes }),
          },
        );
        const text = await reply.text();
        if (!reply.ok) throw new Error(text);
      });
      await pLimit(10).map(grants, async ({ schema, group, privileges }) => {
        if (signal.aborted) return;
        await send(schema);
        if (work === "plan") return;
        await send(schema, [{ principal: group, add: privileges }]);
        await send(schema);
        await send(schema);
      });
      return { seconds: (performance.now() - started) / 1000, stopped: signal.aborted };
    },
  };
}

export const cases: Case[] = [
  {
    name: "Unity Catalog, Terraform",
    platform: "unity-catalog",
    door: "terraform",
    unit: "grants",
    works: ["apply", "plan", "import", "change", "destroy"],
    sizes: [1, 100, 1000],
    delays: [20],
    shapes: ["principals"],
    targets: [
      { work: "plan", size: 1000, delayMs: 20, speedup: 5, requests: 60 },
      { work: "apply", size: 1000, delayMs: 20, speedup: 5 },
    ],
    async open(point, rig) {
      const server = await rig.apart<typeof serve>(
        new URL("unity-catalog-server.ts", import.meta.url),
        point,
      );
      const env = await server.env();
      const blocks: Blocks = (phase) => grantsAt(point, phase).map(block);
      const mirror = process.env.GRANTWISE_BENCH_DATABRICKS_MIRROR;
      return {
        contenders: [
          await throughTerraform(rig, { blocks, env }),
          (await vendorProvider(rig, { source: "databricks/databricks", mirror, blocks, env })) ??
            replay(env, grantsAt(point, "applied")),
          await terraformFloor(rig, blocks),
        ],
        clear: () => server.hold("empty"),
        seed: () => server.hold("applied"),
        held: server.held,
        expected: (phase) => grantsAt(point, phase).flatMap(linesOf),
        requests: server.requests,
      };
    },
  },
];
