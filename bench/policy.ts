import type { Case, Phase } from "./frame/case.ts";
import { bareNode, throughCli } from "./frame/contenders.ts";
import { type Grant, openMysql, SHAPES } from "./mysql-stage.ts";

function line({ user, database, table, privileges }: Grant): string {
  const on = table === "*" ? `database: ${database}` : `table: ${database}.${table}`;
  return `\n      - { to: ${user}@%, on: { ${on} }, privileges: [${privileges.join(", ")}] }`;
}

const HEAD = `version: 1
targets:
  shop:
    platform: mysql
    owns: { principals: ["app_*"] }
    grants:`;

export const cases: Case[] = [
  {
    name: "MySQL, CLI",
    platform: "mysql",
    door: "cli",
    unit: "grants",
    works: ["apply", "plan", "import", "who-can", "help", "change", "destroy"],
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
      const policy = (phase: Phase): string => `${HEAD}${grants(phase).map(line).join("") || " []"}\n`;
      const commands = {
        import: { args: ["import", "--platform", "mysql", "--principals", "app_*"], prints: ["app_0@%"] },
        "who-can": { args: ["who-can", "database:db0"], prints: ["app_0@%"] },
      };
      const contenders = [throughCli(rig, { policy, env, commands }), vendor(), bareNode(rig)];
      return { ...stage, contenders: await Promise.all(contenders) };
    },
  },
];
