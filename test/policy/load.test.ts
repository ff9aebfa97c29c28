import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { PolicyError, plan, validate } from "../../src/index.ts";
import { loadPolicy } from "../../src/policy/file/load.ts";
import { policyFile } from "../conformance/policy-stage.ts";

const HEAD = `version: 1
profiles:
  reader: [SELECT, SHOW VIEW]
targets:
  shop:
    platform: mysql
`;
const OWNS = '    owns: { principals: ["app*"] }\n';
const withLines = (...lines: string[]) =>
  `${HEAD}${OWNS}    grants:\n${lines.map((line) => `      - ${line}\n`).join("")}`;

async function problems(text: string, team?: string): Promise<string[]> {
  const file = await policyFile(text);
  if (team !== undefined) await writeFile(join(dirname(file), "team.yaml"), team);
  const error = await validate(file).catch((thrown: unknown) => thrown);
  if (!(error instanceof PolicyError)) return error ? [String(error)] : [];
  return error.problems.map(({ line, summary, detail }) => `${line}: ${summary}. ${detail}`);
}

test("every error is reported at once, with its line and a suggestion", async () => {
  const found = await problems(
    withLines(
      "{ to: app@%, on: { database: a }, priviliges: [SELECT] }",
      "{ to: app@%, on: { tabel: a.b }, profile: reader }",
      "{ to: app@%, on: { database: a }, profile: raeder }",
      "{ to: other@%, on: { database: a }, profile: reader }",
      "{ to: app@%, on: { table: a.b }, privileges: [RELOAD] }",
      "{ to: app@%, on: { database: a }, profile: reader, until: 2030-02-30 }",
      "{ on: { database: a }, profile: reader }",
      "{ to: app@%, on: { table: a }, profile: reader }",
      '{ to: "app*", on: {}, privileges: [] }',
    ),
  );
  expect(found).toEqual(
    [
      '9: "priviliges" is not a key here. Did you mean privileges?',
      '10: "tabel" is not a kind of object. Did you mean table?',
      '11: There is no profile "raeder". Did you mean reader?',
      "12: other@% on database:a is outside owns",
      "13: RELOAD cannot be granted on a table",
      '14: "2030-02-30" is not a date',
      "15: to is missing",
      '16: "a" is not the name of a table. Write table: DATABASE.TABLE.',
      "17: privileges is not valid. An empty list",
    ].map((start) => expect.stringContaining(start)),
  );
});

test.each([
  ["", "1: The file is empty"],
  ["# only a comment\n", "1: The file is empty"],
  [HEAD.replace(": 1", ":\u00a01"), "no-break spaces"],
  [HEAD + OWNS, "5: grants is missing"],
  [`${HEAD}${OWNS}    grants:\n`, "8: grants is empty"],
  [`${HEAD}    grants: []\n`, "5: owns is missing"],
  [`${HEAD}    owns: {}\n    grants: []\n`, "7: The selector is empty"],
  [`${HEAD}    owns: { principals: [] }\n    grants: []\n`, "7: principals is not valid"],
  [`${HEAD}    owns: { principals: [""] }\n    grants: []\n`, "7: A principal's name is empty"],
  [
    `${HEAD}    owns: { principals: [a], except: { principal: [b] } }\n    grants: []\n`,
    "Did you mean principals?",
  ],
  [`${HEAD}    owns: { principals: [*] }\n    grants: []\n`, "needs quotes"],
  [`${HEAD}${OWNS}    grants: []\n    grants: []\n`, "9: This is not valid YAML. duplicated mapping key"],
  [`${HEAD}${OWNS}    grants: []\n---\nversion: 1\n`, "several documents"],
  [
    `${HEAD}${OWNS}    grants: []\n    connection: { pasword: hunter2 }`,
    '9: "pasword" is not a key here. Did you mean password?',
  ],
  [
    `${HEAD}${OWNS}    grants: []\n    logins: [{ name: app@%, plugin: caching_sha2_password }]`,
    "needs a password",
  ],
  [`${HEAD}${OWNS}    grants: []\n    logins: [other@%]`, "9: other@% is outside owns"],
  [
    `${HEAD}${OWNS}    grants: []\n  twin: { platform: mysql, owns: { objects: [database:a] }, grants: [] }`,
    "9: The targets shop and twin overlap",
  ],
  [`${HEAD.replace("mysql", "msql")}${OWNS}    grants: []\n`, "Did you mean mysql?"],
  [`${HEAD.replace("1", "2")}${OWNS}    grants: []\n`, "reads version 1"],
  [
    withLines("{ to: o@%, on: global, privileges: [RELOAD], additive: true, until: 2030-01-01 }"),
    "An additive line cannot end",
  ],
])("slip %# is refused", async (text, expected) => {
  expect(await problems(text)).toEqual([expect.stringContaining(expected)]);
});

test.each(["*hunter2", "!hunter2", "!hunter2!x y", "abc,hunter2", "[hunter2", '"hunter2'])(
  "the password %s is not repeated when YAML misreads it",
  async (password) => {
    const found = await problems(`${HEAD}${OWNS}    grants: []\n    connection: { password: ${password} }`);
    expect(found).toHaveLength(1);
    expect(found[0]).not.toContain("hunter2");
  },
);

test("lines are counted whatever ends them", async () => {
  expect(await problems((HEAD + OWNS).replaceAll("\n", "\r"))).toEqual([expect.stringMatching(/^5: grants/)]);
});

test("targets on one server may split it by principal, by object or by an exception", async () => {
  const split = (a: string, b: string) =>
    problems(
      `version: 1\ntargets:\n  a: { platform: mysql, grants: [], owns: ${a} }\n  b: { platform: mysql, grants: [], owns: ${b} }`,
    );
  expect(await split("{ principals: [a*] }", "{ principals: [b*] }")).toEqual([]);
  expect(await split("{ objects: [database:a] }", "{ objects: [table:b.*] }")).toEqual([]);
  expect(
    await split('{ principals: ["*"], except: { principals: [b*] } }', "{ principals: [bi_*] }"),
  ).toEqual([]);
  expect(await split("{ objects: [database:a] }", "{ objects: [table:*.t] }")).toHaveLength(1);
  expect(await split("{ principals: [app] }", "{ principals: [app@%] }")).toHaveLength(1);
});

test("a BOM, CRLF, UTF-16 and names that look like numbers change nothing", async () => {
  const text = withLines(
    "{ to: app@LocalHost, on: [{ database: 007 }, { database: no }, { database: 2024-01-01 }], profile: Reader }",
  );
  const file = await policyFile(text);
  for (const encoding of ["utf8", "utf16le"] as const) {
    await writeFile(file, `\ufeff${text.replaceAll("\n", "\r\n")}`, encoding);
    const { rules } = (await loadPolicy(file)).targets[0];
    expect(rules.map(({ to, on }) => `${to} ${on.path}`)).toEqual(
      ["007", "no", "2024-01-01"].map((name) => `app@localhost ${name}`),
    );
  }
});

test("a team file stays within its scope, additive lines too", async () => {
  const root = `${HEAD}${OWNS}    teams: [{ file: team.yaml, owns: { objects: [{ database: a }] } }]\n`;
  const team = (line: string) => `version: 1\ngrants:\n  - { to: app@%, profile: reader, ${line} }\n`;
  expect(await problems(root, team("on: { table: a.t }"))).toEqual([]);
  expect(await problems(root, team("on: { database: b }, additive: true"))).toEqual([
    expect.stringContaining("3: app@% on database:b is outside this file's scope"),
  ]);
  expect(await problems(root, "")).toEqual([expect.stringContaining("The file is empty")]);
  expect(await problems(root)).toEqual([expect.stringContaining("8: Cannot read")]);
});

test("an unset variable never falls back to the usual one", async () => {
  const file = await policyFile(
    `${HEAD}${OWNS}    grants: []\n    connection: { endpoint: { env: SHOP_ENDPOINT } }`,
  );
  const { targets } = await plan(file, { env: { MYSQL_ENDPOINT: "127.0.0.1:1" } });
  expect(targets[0].errors).toMatchObject([{ summary: "SHOP_ENDPOINT is not set", line: 9 }]);
});

test.each(['""', "{ env: EMPTY }"])("an endpoint of %s never falls back either", async (endpoint) => {
  const file = await policyFile(`${HEAD}${OWNS}    grants: []\n    connection: { endpoint: ${endpoint} }`);
  const env = { EMPTY: "", MYSQL_ENDPOINT: "127.0.0.1:1", MYSQL_USERNAME: "admin" };
  const [error] = (await plan(file, { env })).targets[0].errors;
  expect(JSON.stringify(error)).toMatch(/endpoint.*empty/i);
});

test("the example is valid", () =>
  validate(join(import.meta.dirname, "../../examples/policy/grantwise.yaml")));
