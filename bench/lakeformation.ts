import { awsProviderMirror, awsProviderSettings } from "../test/support/aws-provider.ts";
import type { Case } from "./frame/case.ts";
import { type Blocks, terraformFloor, throughTerraform, vendorProvider } from "./frame/terraform.ts";
import { grantsOf, lineOf, type serve } from "./lakeformation-stage.ts";

function blocksOf(size: number): Blocks {
  return (phase) =>
    grantsOf(size, phase).map(({ principal, database, table, permissions }) => ({
      type: "aws_lakeformation_permissions",
      name: table,
      body: `principal = "${principal}"\npermissions = ${JSON.stringify(permissions)}\ntable {\ndatabase_name = "${database}"\nname = "${table}"\n}`,
    }));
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
      const lake = await rig.apart<typeof serve>(new URL("lakeformation-stage.ts", import.meta.url), point);
      const { url, env } = await lake.address();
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
      const { clear, seed, held, requests } = lake;
      return {
        contenders: await Promise.all(contenders),
        ...{ clear, seed, held, requests },
        expected: (phase) => grantsOf(point.size, phase).map(lineOf),
      };
    },
  },
];
