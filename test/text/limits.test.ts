import { truncate, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { validate } from "../../src/index.ts";
import { startDatabricks } from "../../src/sandbox/databricks/index.ts";
import { policyFile } from "../conformance/policy-stage.ts";
import { built, cli, tempFolder } from "../support/terraform.ts";
import { call, frame, launchPlugin } from "../terraform/protocol/plugin-client.ts";

const MIB = 2 ** 20;
/** Any of the inputs below, were it expanded, would take many times this. */
const CAPPED = { NODE_OPTIONS: "--max-old-space-size=96" };

const many = (count: number, item: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => item(index));
const target = (platform: string, rest: string) =>
  `version: 1\ntargets:\n  t:\n    platform: ${platform}\n    owns: { principals: ["*"] }\n    ${rest}\n`;
const product = (principals: number, privilege = "SELECT") =>
  `grants: [{ to: [${many(principals, (n) => `u${n}`)}], on: [${many(1000, (n) => `database:d${n}`)}], privileges: [${privilege}] }]`;
const repeatedLine = (line: string, count: number) =>
  target("mysql", `grants:\n      - &a ${line}\n${"      - *a\n".repeat(count)}`);

async function refusalOf(args: readonly string[], env = {}) {
  const { code, stderr } = await cli(args, { env: { ...env, ...CAPPED } });
  expect(code, stderr.slice(0, 500)).toBe(1);
  return stderr;
}

describe.concurrent("under a memory cap", () => {
  const ALIASES = "aliases expand too far";
  const MILLION = "over 1,000,000 grants";

  test.each([
    ["a million levels", `a: ${"[".repeat(MIB)}`, "maxDepth (32)"],
    [
      "aliases that double",
      `a0: &a0 [x]\n${many(60, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`).join("")}`,
      ALIASES,
    ],
    [
      "aliases in a chain",
      `99999: &a0 [x]\n${many(20_000, (n) => `${99_998 - n}: &a${n + 1} [*a${n}]\n`).join("")}`,
      ALIASES,
    ],
    ["an alias inside itself", "a: &a [*a, *a, *a, *a, *a, *a]", ALIASES],
    [
      "an alias of a long list",
      repeatedLine(`{ to: a, on: global, privileges: [${"RELOAD,".repeat(5000)}] }`, 5000),
      ALIASES,
    ],
    [
      "an alias of a long name",
      repeatedLine(`{ to: ${"a".repeat(200_000)}, on: global, privileges: [RELOAD] }`, 20_000),
      ALIASES,
    ],
    ["a line of too many grants", target("mysql", product(1001)), MILLION],
    [
      "a slip in a line of a million grants",
      target("mysql", product(1000, "SELEKT")),
      "SELEKT is an unknown privilege",
    ],
    [
      "thousands of targets that overlap",
      `version: 1\ntargets:\n  t: &t { platform: mysql, owns: { principals: [a] }, grants: [] }\n${many(2000, (n) => `  t${n}: *t\n`).join("")}`,
      "2,000 errors",
    ],
  ])("a policy with %s is refused", async (_, text, expected) => {
    expect(await refusalOf(["validate", "-f", await policyFile(text)])).toContain(expected);
  });

  test("a policy or a saved plan that is too large is refused, and so is a stream with no end", async () => {
    const file = await policyFile("");
    await truncate(file, 1024 * MIB);
    expect(await refusalOf(["validate", "-f", file])).toContain("over 64 MiB");
    expect(await refusalOf(["apply", file])).toContain("over 500 MiB");
    expect(await refusalOf(["validate", "-f", "/dev/zero"])).toContain("over 64 MiB");
  });

  test("team files count towards one limit", async () => {
    const file = await policyFile(
      target("mysql", `teams: [${many(50, () => "{ file: team.yaml, owns: { principals: [u*] } }")}]`),
    );
    await writeFile(join(dirname(file), "team.yaml"), `version: 1\n${product(900)}`);
    expect(await refusalOf(["validate", "-f", file])).toContain(MILLION);
  });

  test("so does what a pattern expands to, and nothing is written", async (context) => {
    const { handle, env, requests, close } = await startDatabricks({ login: "admin" });
    context.onTestFinished(close);
    for (const name of many(101, (n) => `/Wide/${n}`)) handle.addObject({ type: "directories", name });
    const line = `{ to: [${many(10_000, (n) => `g${n}`)}], on: "directory:/Wide/*", privileges: [CAN_READ] }`;
    const file = await policyFile(
      target("databricks", `grants: [${line}]`).replace('principals: ["*"]', "objects: [directory:/Wide]"),
    );
    expect(await refusalOf(["apply", "--auto-approve", "-f", file], env)).toContain(MILLION);
    expect(requests.filter(({ method }) => method !== "GET")).toEqual([]);
  });
});

test("a message over 256 MiB is refused by its length alone", async () => {
  const main = join(dirname((await built()).cli), "../provider/main.js");
  const { child, exited, dial } = await launchPlugin([main], await tempFolder(), CAPPED);
  onTestFinished(async () => void (await Promise.all([child.kill(), exited])));
  const { reason } = await call(dial(), "PlanResourceChange", frame(Buffer.alloc(MIB), 256 * MIB + 1));
  expect(reason).toContain("over the limit of 256 MiB");
});

const ROLE = "arn:aws:iam::111122223333:role/a";
const GROUP = "group:0e71e71e-0000-4000-8000-000000000001";
const letters = (count: number) => "a".repeat(count);
const values = (count: number) => many(count, (n) => `v${n}`).join("|");

test.each<[string, string, number, (size: number) => [to: string, on: string, privilege?: string]]>([
  ["mysql", "a user", 128, (size) => [`${letters(size)}@%`, "database:d"]],
  ["mysql", "a host", 255, (size) => [`u@${letters(size)}`, "database:d"]],
  ["mysql", "a database", 64, (size) => ["u@%", `database:${letters(size)}`]],
  ["mysql", "a table", 64, (size) => ["u@%", `table:d.${letters(size)}`]],
  ["mysql", "a column", 64, (size) => ["u@%", "table:d.t", `SELECT (${letters(size)})`]],
  ["postgresql", "a role, in bytes,", 63, (size) => [`é${letters(size - 2)}`, "table:d.s.t"]],
  ["postgresql", "a table", 63, (size) => ["u", `table:d.s.${letters(size)}`]],
  ["unity-catalog", "a table", 255, (size) => ["u", `table:c.s.${letters(size)}`]],
  ["adls", "a path", 1024, (size) => [GROUP, `path:lake/raw/${letters(size)}`, "read"]],
  ["adls", "a filesystem", 63, (size) => [GROUP, `path:lake/${letters(size)}`, "read"]],
  ["lakeformation", "a tag's key", 128, (size) => [ROLE, `tagged_tables:${letters(size)}=v`]],
  ["lakeformation", "a tag's value", 256, (size) => [ROLE, `tagged_tables:k=${letters(size)}`]],
  ["lakeformation", "a term's values", 50, (size) => [ROLE, `tagged_tables:k=${values(size)}`]],
  [
    "lakeformation",
    "an expression",
    900,
    (size) => [
      ROLE,
      `tagged_tables:${many(4, (n) => `${n}=${letters(200)}`).join("&")}&k=${letters(size - 805)}`,
    ],
  ],
])("on %s, %s may come to %i and no more", async (platform, _, most, lineOf) => {
  const check = async (size: number) => {
    const [to, on, privilege = "SELECT"] = lineOf(size);
    return validate(
      await policyFile(target(platform, `grants: [${JSON.stringify({ to, on, privileges: [privilege] })}]`)),
    );
  };
  await check(most);
  await expect(check(most + 1)).rejects.toThrow(String(most));
});
