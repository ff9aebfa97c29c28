import { awsProviderMirror, awsProviderSettings } from "../test/support/aws-provider.ts";
import type { Case, Opened, Phase, Point } from "./frame/case.ts";
import { CLI_WORKS, type Line, type Policy, throughCli } from "./frame/cli.ts";
import type { Rig } from "./frame/rig.ts";
import { type Blocks, terraformFloor, throughTerraform, vendorProvider } from "./frame/terraform.ts";
import { grantsOf, lineOf, type serve, type TableGrant } from "./lakeformation-stage.ts";

function blocksOf(size: number): Blocks {
  return (phase) =>
    grantsOf(size, phase).map(({ principal, database, table, permissions }) => ({
      type: "aws_lakeformation_permissions",
      name: table,
      body: `principal = "${principal}"\npermissions = ${JSON.stringify(permissions)}\ntable {\ndatabase_name = "${database}"\nname = "${table}"\n}`,
    }));
}

function line({ principal, database, table, permissions }: TableGrant): Line {
  return { to: principal, on: `table:${database}.${table}`, privileges: permissions };
}

async function open(point: Point, rig: Rig): Promise<Opened & { readonly url: string }> {
  const lake = await rig.apart<typeof serve>(new URL("lakeformation-stage.ts", import.meta.url), point);
  const { address, ...stage } = lake;
  const expected = (phase: Phase): string[] => grantsOf(point.size, phase).map(lineOf);
  return { ...(await address()), stage: { ...stage, expected } };
}

export const cases: Case[] = [
  {
    name: "Lake Formation, Terraform",
    platform: "lakeformation",
    door: "terraform",
    unit: "grants",
    works: ["apply", "plan", "change", "destroy"],
    sizes: [1, 200, 2000],
    delays: [0, 30],
    shapes: ["objects", "crowded"],
    targets: [
      { work: "plan", size: 200, delayMs: 0, speedup: 5, memoryShare: 0.25, requests: 20 },
      { work: "apply", size: 200, delayMs: 0, speedup: 2, memoryShare: 0.25 },
      { work: "apply", size: 1, delayMs: 0, shape: "crowded", requests: 12 },
    ],
    async open(point, rig) {
      const { stage, url, env } = await open(point, rig);
      const blocks = blocksOf(point.size);
      const vendor = {
        source: "hashicorp/aws",
        mirror: await awsProviderMirror(),
        provider: awsProviderSettings(url),
      };
      const contenders = [
        throughTerraform(rig, { blocks, env }),
        vendorProvider(rig, { ...vendor, blocks, env }),
        terraformFloor(rig, blocks),
      ];
      return { ...stage, contenders: await Promise.all(contenders) };
    },
  },
  {
    name: "Lake Formation, CLI",
    platform: "lakeformation",
    door: "cli",
    unit: "grants",
    works: CLI_WORKS,
    sizes: [1, 100, 1000, 10_000],
    delays: [0, 30],
    shapes: ["objects", "crowded"],
    targets: [],
    async open(point, rig) {
      const { stage, env } = await open(point, rig);
      const lines = (phase: Phase): Line[] => grantsOf(point.size, phase).map(line);
      const policy: Policy = { platform: "lakeformation", owns: { principals: "role/analyst" }, lines, env };
      return { ...stage, contenders: [await throughCli(rig, policy)] };
    },
  },
];
