import { atVendorPace, openWorkspace, REPLAYED, realVendor } from "./databricks-stage.ts";
import type { Case, Contender, Opened, Phase, Point } from "./frame/case.ts";
import { CLI_WORKS, type Line, type Policy, throughCli } from "./frame/cli.ts";
import { replay } from "./frame/replay.ts";
import type { Rig } from "./frame/rig.ts";
import { type Block, type Blocks, terraformFloor, throughTerraform } from "./frame/terraform.ts";
import { type Grant, grantsAt, linesOf } from "./unity-catalog-server.ts";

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

/** What the vendor's provider sends: a read to plan; and to create, a read, the write, one poll and a last read. */
function vendorReplay(env: Opened["env"], grants: readonly Grant[]): Contender {
  const send = atVendorPace(env);
  const path = (schema: string): string => `/api/2.1/unity-catalog/permissions/schema/${schema}`;
  return replay(REPLAYED, grants, {
    plan: ({ schema }) => send("GET", path(schema)),
    async apply({ schema, group, privileges }) {
      await send("GET", path(schema));
      await send("PATCH", path(schema), { changes: [{ principal: group, add: privileges }] });
      await send("GET", path(schema));
      await send("GET", path(schema));
    },
  });
}

function line({ schema, group, privileges }: Grant): Line {
  return { to: group, on: `schema:${schema}`, privileges };
}

function open(point: Point, rig: Rig): Promise<Opened> {
  return openWorkspace("unity-catalog-server.ts", point, rig, (phase) =>
    grantsAt(point, phase).flatMap(linesOf),
  );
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
      const { stage, env } = await open(point, rig);
      const blocks: Blocks = (phase) => grantsAt(point, phase).map(block);
      return {
        ...stage,
        contenders: [
          await throughTerraform(rig, { blocks, env }),
          (await realVendor(rig, { blocks, env })) ?? vendorReplay(env, grantsAt(point, "applied")),
          await terraformFloor(rig, blocks),
        ],
      };
    },
  },
  {
    name: "Unity Catalog, CLI",
    platform: "unity-catalog",
    door: "cli",
    unit: "grants",
    works: CLI_WORKS,
    sizes: [1, 100, 1000, 10_000],
    delays: [20],
    shapes: ["principals"],
    targets: [],
    async open(point, rig) {
      const { stage, env } = await open(point, rig);
      const lines = (phase: Phase): Line[] => grantsAt(point, phase).map(line);
      const policy: Policy = {
        platform: "unity-catalog",
        owns: { principals: "team-*", objects: "catalog:finance" },
        lines,
        env,
      };
      return { ...stage, contenders: [await throughCli(rig, policy)] };
    },
  },
];
