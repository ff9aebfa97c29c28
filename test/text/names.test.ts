import { load } from "js-yaml";
import { describe, expect, type TestContext, test } from "vitest";
import { answerCsv, answerMermaid, answerTable } from "../../src/cli/render/answers.ts";
import { asJson } from "../../src/cli/render/escape.ts";
import { planMarkdown, targetLines } from "../../src/cli/render/plan.ts";
import { paintFor } from "../../src/cli/render/text.ts";
import { door } from "../conformance/policy.ts";
import type { Data } from "../conformance/policy-stage.ts";
import { trustSandboxes } from "../platforms/adls/support.ts";
import { useMysql } from "../support/mysql.ts";
import { usePostgresql } from "../support/postgresql.ts";
import { converge, stack } from "../support/stack.ts";
import { cli, workspace } from "../support/terraform.ts";
import * as stages from "./name-stages.ts";

const UNPRINTABLE = /(?!\n)[\p{Cc}\u202e\ufeff]/u;
const plain = paintFor({ isTTY: false } as NodeJS.WriteStream);

/** Each format is read back as its own reader would, and must give the very names that the report has. */
const revealed = (text: string) =>
  text.replace(/\\u([\da-f]{4})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
const decoded = (text: string) =>
  revealed(text.replace(/&?#(\d+);/g, (_, code) => String.fromCodePoint(code)));
const csvCells = (line: string) =>
  [...line.matchAll(/(?:^|,)(?:"((?:[^"]|"")*)"|([^",]*))/g)].map(
    ([, quoted, bare]) => quoted?.replaceAll('""', '"') ?? bare,
  );

function expectPrintable(...outputs: (readonly string[])[]) {
  for (const lines of outputs)
    expect(lines.filter((line) => /\n/.test(line) || UNPRINTABLE.test(line))).toEqual([]);
}

function namesRoundTrip(setUp: (context: TestContext) => Promise<stages.NameStage>) {
  test("odd names stay text through both doors, and in every output", async (context) => {
    const {
      platform,
      options,
      env,
      names,
      beyondTerraform = [],
      container,
      block,
      line,
      held,
    } = await setUp(context);

    // Terraform puts all text in composed form.
    const sayable = names.filter((name) => !beyondTerraform.includes(name) && name === name.normalize());
    const tf = stack(options);
    await converge(tf, Object.fromEntries(sayable.map((name, index) => [`b${index}`, block(name)])));
    expect(await held()).toEqual(sayable);
    await converge(tf, {});
    expect(await held()).toEqual([]);

    const lines = names.map(line);
    const principals = [...new Set(lines.map(({ to }) => to))];
    const policy = door(platform, { principals, objects: [container] }, options);
    const plan = await policy.plan(lines);
    await policy.converge(lines);
    expect(await held()).toEqual(names);

    const markdown = planMarkdown({ version: 1, targets: [plan] }, true);
    const rows = markdown.filter((row) => row.startsWith("| <code>")).map((row) => row.split("|"));
    expect(rows.map(([, who, , what]) => [who, what].map((cell) => decoded(cell.slice(7, -8))))).toEqual(
      plan.changes.map(({ principal, object }) => [principal, object]),
    );
    expect(new Set(plan.changes.map(({ object }) => object)).size).toBe(names.length);

    const answer = await policy.access("*");
    const direct = answer.rows.filter(({ ownedBy }) => ownedBy === "main");
    expect(direct.map(({ object }) => object).sort()).toEqual(
      plan.changes.map(({ object }) => object).sort(),
    );
    const [table, csv, mermaid] = [
      answerTable(answer, true, plain),
      answerCsv(answer),
      answerMermaid(answer),
    ];
    const cells = csv.flatMap(csvCells);
    expect(cells.filter((cell) => /^\s*[=+@-]/.test(cell))).toEqual([]);
    expect(cells).toHaveLength(6 * csv.length);
    const labels = mermaid.flatMap((row) =>
      [...row.matchAll(/"([^"]*)"/g)].map(([, label]) => decoded(label)),
    );
    for (const name of direct.flatMap(({ principal, object }) => [principal, object])) {
      expect(revealed(table.join("\n"))).toContain(name);
      expect(cells.map((cell) => revealed(cell.replace(/^'(?=\s*[=+@-])/, "")))).toContain(name);
      expect(labels).toContain(name);
    }
    expect(JSON.parse(asJson(answer))).toEqual(answer);
    expectPrintable(
      markdown,
      targetLines(plan, true, plain),
      table,
      csv,
      mermaid,
      asJson(answer).split("\n"),
    );

    const selection = ["--objects", container, ...principals.flatMap((name) => [`--principals=${name}`])];
    const [yaml, hcl] = await Promise.all(
      ["yaml", "hcl"].map((format) =>
        cli(["import", "--platform", platform, "--format", format, ...selection], { env }),
      ),
    );
    expect([yaml.stderr, yaml.code, hcl.code]).toEqual(["", 0, 0]);
    expectPrintable(yaml.output.split("\n"), hcl.output.split("\n"));
    const imported = (load(yaml.stdout) as { targets: Record<string, Data> }).targets[platform];
    expect(imported.grants).toHaveLength(names.length);
    await policy.expectSettled(imported);

    // What cannot be a resource is named in a warning, and all the rest is imported as it is.
    const grants = hcl.stdout.match(/^resource "(?!mysql_user|postgresql_role)/gm) ?? [];
    expect(grants, hcl.stderr).toHaveLength(sayable.length);
    expect(hcl.stderr.match(/^warning: (?!mysql_user|postgresql_role).* is left out$/gm) ?? []).toHaveLength(
      names.length - sayable.length,
    );
    const real = await workspace({ env });
    await real.write(hcl.stdout);
    expect(/^(Error|Plan): .*/ms.exec((await real.run("plan", "-no-color")).output)?.[0]).toContain(
      `${hcl.stdout.match(/^resource /gm)?.length} to import, 0 to add, 0 to change, 0 to destroy`,
    );

    await policy.converge({ ...imported, grants: [] }, { maxRevokes: names.length });
    expect(await held()).toEqual([]);
  });
}

trustSandboxes();

describe.each(["mysql-8.4", "mariadb"] as const)("%s", (name) => {
  const server = useMysql(name);
  namesRoundTrip(() => stages.mysqlNames(server));
});
describe("postgresql-18", () => {
  const server = usePostgresql("postgresql-18");
  namesRoundTrip(() => stages.postgresqlNames(server));
});
describe.concurrent("databricks", () => namesRoundTrip(stages.databricksNames));
describe.concurrent("unity-catalog", () => namesRoundTrip(stages.unityNames));
describe.concurrent("adls", () => namesRoundTrip(stages.adlsNames));
describe.concurrent("lakeformation", () => namesRoundTrip(stages.lakeFormationNames));
