/** `npm run bench`. docs/performance.md describes the method. */
import { readdir } from "node:fs/promises";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Argument, Command, InvalidArgumentError } from "commander";
import { buildOnce } from "../../test/support/built.ts";
import { succeed } from "../../test/support/command.ts";
import { scratch } from "../../test/support/scratch.ts";
import { type Case, WORK_NAMES } from "./case.ts";
import { type Pace, Referee } from "./measure.ts";
import { publish } from "./publish.ts";
import { Rig } from "./rig.ts";
import { identity, judge, ours, type Row } from "./rows.ts";
import { type Filters, type Job, type Mode, select, targetsAt } from "./select.ts";
import { lines } from "./tables.ts";

interface Options extends Filters {
  readonly runs?: number;
  readonly limit?: number;
  readonly list?: boolean;
  readonly save?: boolean;
}

const BENCH = join(import.meta.dirname, "..");
const ROOT = join(BENCH, "..");
const MACHINE = `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`;

const PACES: Record<Mode, Pace> = {
  all: { runs: 3, onceAfterSeconds: 30, limitSeconds: 600 },
  quick: { runs: 1, onceAfterSeconds: 0, limitSeconds: 120 },
  headline: { runs: 3, onceAfterSeconds: 8, limitSeconds: 75 },
};

async function discover(): Promise<Case[]> {
  const files = (await readdir(BENCH)).filter((file) => file.endsWith(".ts")).sort();
  const modules = await Promise.all(files.map((file) => import(pathToFileURL(join(BENCH, file)).href)));
  return modules.flatMap((module) => module.cases ?? []);
}

/** Leaves the files as `npm run check` wants them. */
async function record(rows: readonly Row[]): Promise<void> {
  await publish(join(ROOT, "docs"), rows);
  await succeed("npx", ["biome", "format", "--write", "docs/performance.md"], { cwd: ROOT });
}

async function* rowsOf(job: Job, rig: Rig, pace: Pace, earlier: readonly Row[]): AsyncGenerator<Row> {
  const { of, point } = job;
  const referee = new Referee(await of.open(point, rig));
  for (const work of job.works) {
    const figures = await referee.measure(work, pace);
    const row = { name: of.name, unit: of.unit, work, ...point, machine: MACHINE, figures };
    const tenth = earlier.find((other) => identity(other) === identity({ ...row, size: point.size / 10 }));
    yield { ...row, verdicts: targetsAt(of, point, work).flatMap((target) => judge(target, row, tenth)) };
  }
}

async function run(jobs: readonly Job[], pace: Pace, save: boolean): Promise<void> {
  const folder = await scratch("bench");
  const built = await buildOnce(join(folder.path, "built"));
  const rows: Row[] = [];
  for (const job of jobs) {
    const rig = new Rig(built, folder.path);
    try {
      for await (const row of rowsOf(job, rig, pace, rows)) {
        rows.push(row);
        console.log(lines(row));
        if (ours(row)?.failure) process.exitCode = 1;
        if (save) await record([row]);
      }
    } catch (error) {
      console.error(`${describe(job)} could not be measured:`, error);
      process.exitCode = 1;
    } finally {
      await rig.close();
    }
  }
  await folder.remove();
  const results = rows.flatMap(({ verdicts }) => verdicts.map(({ result }) => result));
  const tally = [...new Set(results)].map(
    (one) => `${results.filter((other) => other === one).length} ${one}`,
  );
  console.log(
    `\nTook ${Math.round(process.uptime())} s. † ran once. Targets: ${tally.join(", ") || "none"}.`,
  );
}

function describe({ of, point, works }: Job): string {
  return `${of.name}, ${point.size} ${of.unit} (${point.shape}), ${point.delayMs} ms: ${works.join(", ")}`;
}

function whole(text: string, least = 1): number {
  if (/^\s*\d+\s*$/.test(text) && Number(text) >= least) return Number(text);
  throw new InvalidArgumentError(`Expected a whole number of ${least} or more.`);
}

function among(known: readonly string[]): (text: string) => string[] {
  return (text) => {
    const given = text.split(",").map((word) => word.trim().toLowerCase());
    if (given.every((word) => known.includes(word))) return given;
    throw new InvalidArgumentError(`Use any of: ${[...new Set(known)].join(", ")}.`);
  };
}

// An exit, unlike a signal, stops the command that is being timed.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));

const cases = await discover();
const program = new Command("npm run bench --")
  .description("Measures Grantwise beside its peers. A filter takes several values, separated by commas.")
  .addArgument(new Argument("[mode]").choices([...Object.keys(PACES), "draw"]).default("quick"))
  .option("--platform <names>", "such as mysql", among(cases.map(({ platform }) => platform)))
  .option("--door <names>", "terraform or cli", among(["terraform", "cli"]))
  .option("--size <numbers>", "grants or the like", (text) => text.split(",").map((one) => whole(one)))
  .option("--delay <ms>", "round trip", (text) => text.split(",").map((one) => whole(one, 0)))
  .option("--shape <names>", "of the input", among(cases.flatMap(({ shapes }) => shapes)))
  .option("--work <names>", WORK_NAMES.join(", "), among(WORK_NAMES))
  .option("--runs <number>", "of each contender", (text) => whole(text))
  .option("--limit <seconds>", "after which a run is stopped", (text) => whole(text))
  .option("--list", "show what would be measured")
  .option("--save", "merge the results into docs/performance.*");

await program
  .action(async (mode: Mode | "draw", options: Options) => {
    if (mode === "draw") return record([]);
    const jobs = select(cases, mode, options);
    if (jobs.length === 0) program.error("No case fits these filters. `all --list` shows what there is.");
    if (options.list) return console.log(jobs.map(describe).join("\n"));
    const runs = options.runs && { runs: options.runs, onceAfterSeconds: Number.POSITIVE_INFINITY };
    const limitSeconds = options.limit ?? PACES[mode].limitSeconds;
    await run(jobs, { ...PACES[mode], ...runs, limitSeconds }, options.save ?? false);
  })
  .parseAsync();
