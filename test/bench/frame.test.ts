import { copyFile, readFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { type Case, type Contender, type Phase, type Stage, WORKS } from "../../bench/frame/case.ts";
import { chart } from "../../bench/frame/chart.ts";
import { type Figures, Referee } from "../../bench/frame/measure.ts";
import { publish } from "../../bench/frame/publish.ts";
import { Rig } from "../../bench/frame/rig.ts";
import { judge, type Row } from "../../bench/frame/rows.ts";
import { select } from "../../bench/frame/select.ts";
import { timeProcess } from "../../bench/frame/stopwatch.ts";
import { replaceBetweenMarkers } from "../../bench/frame/tables.ts";
import { launch } from "../support/command.ts";
import { tempFolder } from "../support/terraform.ts";
import type { serve } from "./echo-server.ts";

describe("taking turns", () => {
  const PACE = { runs: 3, onceAfterSeconds: 10, limitSeconds: 60 };

  /** Each contender takes the given times, and sends two requests a run. One called "idle" writes nothing. */
  function rehearsal(times: Record<string, number[]>) {
    const turns: string[] = [];
    let phase: Phase = "empty";
    let requests = 0;
    const contenders = Object.entries(times).map(
      ([name, seconds]): Contender => ({
        name,
        kind: "vendor",
        works: ["apply", "plan"],
        prepare: async () => void requests++,
        async run(work) {
          turns.push(`${name} ${work} ${phase}`);
          requests += 2;
          if (name !== "idle") phase = WORKS[work].after;
          return { seconds: seconds.shift() ?? 0 };
        },
      }),
    );
    const stage: Stage = {
      contenders,
      clear: async () => (phase = "empty"),
      held: async () => [phase],
      expected: (wanted) => [wanted],
      requests: () => requests,
    };
    return { turns, referee: new Referee(stage) };
  }

  test("contenders alternate on a cleared server, a slow one runs once, and medians are reported", async () => {
    const { turns, referee } = rehearsal({ a: [9, 1, 2], b: [4, 6, 5], slow: [11] });
    expect(await referee.measure("apply", PACE)).toMatchObject([
      { seconds: 2, runs: 3, requests: 2 },
      { seconds: 5, runs: 3 },
      { seconds: 11, runs: 1 },
    ]);
    expect(turns).toEqual(["a", "b", "slow", "b", "a", "a", "b"].map((name) => `${name} apply empty`));
  });

  test("a plan alone starts from an apply that is not timed", async () => {
    const { turns, referee } = rehearsal({ a: [50, 1] });
    expect(await referee.measure("plan", { ...PACE, runs: 1 })).toMatchObject([{ seconds: 1, requests: 2 }]);
    expect(turns).toEqual(["a apply empty", "a plan applied"]);
  });

  test("a wrong end state gives no time, and spares the others", async () => {
    const [idle, other] = await rehearsal({ idle: [1], a: [2, 2, 2] }).referee.measure("apply", PACE);
    expect(idle?.failure).toContain("missing applied; extra empty");
    expect([idle?.seconds, other?.seconds]).toEqual([undefined, 2]);
  });
});

describe("selection", () => {
  const example: Case = {
    name: "Example",
    platform: "example",
    door: "cli",
    unit: "grants",
    works: ["plan", "apply", "destroy"],
    sizes: [1, 1000],
    delays: [0, 10],
    shapes: ["wide", "deep"],
    targets: [{ work: "plan", size: 1000, delayMs: 0, growth: 12 }],
    open: () => Promise.reject(new Error("Selecting opens nothing.")),
  };

  test.each([
    ["headline", {}, ["100 0 wide plan", "1000 0 wide plan"]],
    ["headline", { work: ["apply"] }, []],
    ["quick", {}, ["100 10 wide apply,plan"]],
    ["quick", { door: ["terraform"] }, []],
    ["all", { size: [7], delay: [10], shape: ["deep"] }, ["7 10 deep apply,plan,destroy"]],
  ] as const)("%s with %j", (mode, filters, expected) => {
    const jobs = select([example], mode, filters);
    expect(jobs.map(({ point: p, works }) => `${p.size} ${p.delayMs} ${p.shape} ${works}`)).toEqual(expected);
  });
});

function row(mine: Partial<Figures>, theirs: Partial<Figures>, rest: Partial<Row> = {}): Row {
  const figures: Figures[] = [
    { name: "Grantwise", kind: "grantwise", runs: 3, ...mine },
    { name: "peer <1>", kind: "vendor", runs: 3, ...theirs },
  ];
  const point = { size: 10, delayMs: 0, shape: "wide" };
  return { name: "X", unit: "grants", work: "plan", machine: "m", figures, verdicts: [], ...point, ...rest };
}

describe("targets", () => {
  const spot = { work: "plan", size: 10, delayMs: 0 } as const;

  test.each([
    [{ seconds: 1 }, { seconds: 5 }, "met"],
    [{ seconds: 1 }, { seconds: 4.9 }, "missed"],
    [{ seconds: 1 }, { seconds: 6, stopped: true }, "met"],
    [{ seconds: 1 }, { seconds: 4, stopped: true }, "not measured"],
    [{ seconds: 1 }, { failure: "no" }, "not measured"],
    [{ failure: "no" }, { seconds: 9 }, "missed"],
    [{ seconds: 1, stopped: true }, { seconds: 9 }, "missed"],
  ])("5x with %j against %j is %s", (mine, theirs, result) => {
    expect(judge({ ...spot, speedup: 5 }, row(mine, theirs))).toEqual([{ target: "≥ 5x", result }]);
  });

  test("each limit is judged by itself", () => {
    const verdicts = judge(
      { ...spot, peakMiB: 200, memoryShare: 0.25, requests: 60, growth: 12 },
      row({ seconds: 13, peakMiB: 100 }, { peakMiB: 300 }),
      row({ seconds: 1, peakMiB: 50 }, {}),
    );
    expect(verdicts.map(({ result }) => result)).toEqual(["met", "missed", "not measured", "missed", "met"]);
  });
});

describe("the page", () => {
  test("a fresh row replaces its old self, and the others stay", async () => {
    const docs = await tempFolder();
    const page = join(docs, "performance.md");
    await copyFile(join(import.meta.dirname, "../../docs/performance.md"), page);
    await publish(docs, [
      row({ seconds: 1 }, { seconds: 2 }),
      row({ seconds: 4 }, { seconds: 1 }, { size: 1 }),
    ]);
    await publish(docs, [row({ seconds: 1 }, { seconds: 3 })]);
    const text = await readFile(page, "utf8");
    expect(text.match(/[\d.]+x(?= \|)/g)).toEqual(["0.25x", "3.00x"]);
    expect(text).toContain("## Method");
  });

  test("a missing marker is an error", () => {
    expect(() => replaceBetweenMarkers("<!-- bench:a -->", "a", "")).toThrow("<!-- /bench:a -->");
  });

  test("a loss is drawn as long as a win by the same factor, on the other side", () => {
    const svg = chart([row({ seconds: 4 }, { seconds: 1 }), row({ seconds: 1 }, { seconds: 4 })]);
    const bars = [...svg.matchAll(/<rect x="(\d+)" y="\d+" width="(\d+)"/g)].map(([, x, width]) => [
      x,
      width,
    ]);
    expect(bars).toEqual([
      ["560", "210"],
      ["770", "210"],
    ]);
    expect(svg).toContain("peer &#60;1&#62;");
  });
});

describe("processes", () => {
  const shell = (script: string) => launch("sh", ["-c", script], { detached: true });

  test("a command is stopped at the limit, with its children", async () => {
    expect(await timeProcess(shell("sleep 600; true"), "providers", 0.05)).toMatchObject({ stopped: true });
  });

  test("a command that fails gives no time", async () => {
    await expect(timeProcess(shell("exit 2"), "itself", 60)).rejects.toThrow("exited with 2");
  });

  test("a service runs apart, and its errors and its death reach the caller", async () => {
    const rig = new Rig({ cli: "", mirror: "" }, "");
    onTestFinished(() => rig.close());
    const server = await rig.apart<typeof serve>(new URL("./echo-server.ts", import.meta.url), "hello");
    const { text, pid } = await server.greet("etl");
    expect([text, pid === process.pid]).toEqual(["hello, etl", false]);
    await expect(server.fail()).rejects.toThrow("refused");
    await expect(server.die()).rejects.toThrow("has ended");
  });
});
