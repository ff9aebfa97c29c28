import type { Case } from "./frame/case.ts";
import { terraformFloor, throughTerraform } from "./frame/terraform.ts";
import { openMysql, SHAPES } from "./mysql-stage.ts";

export const cases: Case[] = [
  {
    name: "MySQL, Terraform",
    platform: "mysql",
    door: "terraform",
    unit: "grants",
    works: ["apply", "plan", "import", "change", "destroy"],
    sizes: [1, 100, 1000, 10_000],
    delays: [0, 10],
    shapes: SHAPES,
    targets: [
      { work: "plan", size: 1000, delayMs: 10, speedup: 8, peakMiB: 200 },
      { work: "apply", size: 1000, delayMs: 10, speedup: 4, peakMiB: 200 },
      { work: "plan", size: 1000, delayMs: 0, speedup: 2, growth: 12 },
      { work: "apply", size: 1000, delayMs: 0, speedup: 1 },
      { work: "plan", size: 1, delayMs: 0, speedup: 0.5 },
    ],
    async open(point, rig) {
      const { stage, blocks, env, vendor } = await openMysql(point, rig);
      const contenders = [throughTerraform(rig, { blocks, env }), vendor(), terraformFloor(rig, blocks)];
      return { ...stage, contenders: await Promise.all(contenders) };
    },
  },
];
