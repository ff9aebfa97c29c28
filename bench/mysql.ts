import type { Case, Phase } from "./frame/case.ts";
import { bareNode, CLI_WORKS, type Line, throughCli } from "./frame/cli.ts";
import { terraformFloor, throughTerraform } from "./frame/terraform.ts";
import { type Grant, openMysql, SHAPES } from "./mysql-stage.ts";

function line({ user, database, table, privileges }: Grant): Line {
  const on = table === "*" ? (`database:${database}` as const) : (`table:${database}.${table}` as const);
  return { to: `${user}@%`, on, privileges };
}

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
  {
    name: "MySQL, CLI",
    platform: "mysql",
    door: "cli",
    unit: "grants",
    works: [...CLI_WORKS, "help"],
    sizes: [1, 100, 1000, 10_000, 100_000],
    delays: [0, 10],
    shapes: SHAPES,
    targets: [
      { work: "plan", size: 10_000, delayMs: 0, speedup: 20 },
      { work: "apply", size: 10_000, delayMs: 0, speedup: 20 },
      { work: "plan", size: 100_000, delayMs: 0, growth: 12, peakMiB: 1024 },
      { work: "apply", size: 100_000, delayMs: 0, growth: 12, peakMiB: 1024 },
      { work: "help", size: 1, delayMs: 0, speedup: 0.5 },
    ],
    async open(point, rig) {
      const { stage, grants, env, vendor } = await openMysql(point, rig);
      const lines = (phase: Phase): Line[] => grants(phase).map(line);
      const policy = { platform: "mysql", owns: { principals: "app_*" }, lines, env };
      return { ...stage, contenders: await Promise.all([throughCli(rig, policy), vendor(), bareNode(rig)]) };
    },
  },
];
