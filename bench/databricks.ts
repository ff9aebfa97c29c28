import { lineOf, OWNER, type Permission, permissionsAt } from "./databricks-server.ts";
import { atVendorPace, openWorkspace, REPLAYED, realVendor } from "./databricks-stage.ts";
import type { Case, Contender, Opened, Phase, Point } from "./frame/case.ts";
import { CLI_WORKS, type Line, type Policy, throughCli } from "./frame/cli.ts";
import { replay } from "./frame/replay.ts";
import type { Rig } from "./frame/rig.ts";
import { type Block, type Blocks, terraformFloor, throughTerraform } from "./frame/terraform.ts";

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

/** The least that the vendor's provider sends: a read to plan; the write and a read to create. */
function vendorReplay(env: Opened["env"], all: readonly Permission[]): Contender {
  const send = atVendorPace(env);
  const path = (job: string): string => `/api/2.0/permissions/jobs/${job}`;
  const owner = { user_name: OWNER, permission_level: "IS_OWNER" };
  return replay(REPLAYED, all, {
    plan: ({ job }) => send("GET", path(job)),
    async apply({ job, group, level }) {
      await send("PUT", path(job), {
        access_control_list: [{ group_name: group, permission_level: level }, owner],
      });
      await send("GET", path(job));
    },
  });
}

function line({ job, group, level }: Permission): Line {
  return { to: group, on: `job:${job}`, privileges: [level] };
}

function open(point: Point, rig: Rig): Promise<Opened> {
  return openWorkspace("databricks-server.ts", point, rig, (phase) =>
    permissionsAt(point, phase).map(lineOf),
  );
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
      const { stage, env } = await open(point, rig);
      const blocks: Blocks = (phase) =>
        permissionsAt(point, phase).map((each, index) => block(point, each, index));
      const vendor = async (): Promise<Contender> =>
        (await realVendor(rig, { blocks, env })) ?? vendorReplay(env, permissionsAt(point, "applied"));
      return {
        ...stage,
        contenders: [
          await throughTerraform(rig, { blocks, env }),
          // The vendor has no block for one principal.
          point.shape === "objects" ? await vendor() : undefined,
          await terraformFloor(rig, blocks),
        ],
      };
    },
  },
  {
    name: "Databricks, CLI",
    platform: "databricks",
    door: "cli",
    unit: "grants",
    works: CLI_WORKS,
    sizes: [1, 100, 1000],
    delays: [20],
    shapes: ["objects", "principals"],
    targets: [],
    async open(point, rig) {
      const { stage, env } = await open(point, rig);
      const lines = (phase: Phase): Line[] => permissionsAt(point, phase).map(line);
      const policy: Policy = {
        platform: "databricks",
        owns: { principals: "team-*", objects: "job:*" },
        lines,
        env,
      };
      return { ...stage, contenders: [await throughCli(rig, policy)] };
    },
  },
];
