// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are HCL templates
import { stat } from "node:fs/promises";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { adopt, undo } from "../../src/adopt/adopt.ts";
import { OVERRIDE_FILE, PROVIDERS_FILE } from "../../src/adopt/files.ts";
import { adoptionReport } from "../../src/adopt/report.ts";
import { loadHcl } from "../../src/adopt/syntax/hcl.ts";
import { VENDORS } from "../../src/adopt/vendors.ts";
import { RESOURCES } from "../../src/terraform/resources/index.ts";
import { type Files, readTree, VENDOR, writeTree } from "./support.ts";

// Only the build can import a .wasm file.
vi.mock("../../src/adopt/syntax/grammar.ts", async () => {
  const { readFile } = await import("node:fs/promises");
  return {
    grammar: await readFile("node_modules/@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm"),
    runtime: await readFile("node_modules/web-tree-sitter/web-tree-sitter.wasm"),
  };
});

const role = (name: string, more = "") =>
  `resource "mysql_role" "${name}" {\n name = "${name}"\n${more}\n}\n`;
const provider = (body: string) => `provider "mysql" {\n${body}\n}\n`;
const call = (name: string, source: string, more = "") =>
  `module "${name}" {\n source = "${source}"\n${more}\n}\n`;

async function adopted(files: Files, root = ".") {
  const top = await writeTree(files);
  const folder = join(top, root);
  const adoption = await adopt({ folder });
  const tree = await readTree(top);
  const flat = (name: string) => tree[name]?.replace(/^#.*/, "").replace(/\s+/g, " ").trim();
  return { ...adoption, folder, tree, flat, report: adoptionReport(adoption, folder) };
}

const SAMPLE = `${VENDOR}
provider "mysql" {
  endpoint = "\${var.host}:3306" # the writer
  conn_params = {
    timeout = "5s"
  }
  dynamic "custom_tls" {
    for_each = var.authorities
    iterator = authority
    content { ca_cert = authority.value }
  }
}
provider "mysql" {
  alias    = "replica"
  version  = "~> 3.0"
  endpoint = var.replica
}
${role("a")}${role("b", "provider = mysql.replica")}
resource "mysql_global_variable" "unserved" { name = "x" }
data "mysql_tables" "unserved" { database = "x" }`;

test("it switches what we serve, with a stand-in for each provider configuration", async () => {
  const { switched, left, tree } = await adopted({ "main.tf": SAMPLE });
  expect({ switched, left }).toEqual({ switched: ["mysql_role.a", "mysql_role.b"], left: [] });
  expect(tree[OVERRIDE_FILE]).toMatchInlineSnapshot(`
    "# Written by "grantwise adopt". Run it again after a change, or with --undo to go back.

    terraform {
      required_providers {
        grantwise = {
          source = "localhost/grantwise/grantwise"
        }
      }
    }

    resource "mysql_role" "a" {
      provider = grantwise.mysql
    }

    resource "mysql_role" "b" {
      provider = grantwise.mysql_replica
    }
    "
  `);
  expect(tree[PROVIDERS_FILE]).toMatchInlineSnapshot(`
    "# Written by "grantwise adopt". Run it again after a change, or with --undo to go back.

    provider "grantwise" {
      alias = "mysql"

      mysql {
        endpoint = "\${var.host}:3306"

        conn_params = {
          timeout = "5s"
        }

        dynamic "custom_tls" {
          for_each = var.authorities
          iterator = authority

          content {
            ca_cert = authority.value
          }
        }
      }
    }

    provider "grantwise" {
      alias = "mysql_replica"

      mysql {
        endpoint = var.replica
      }
    }
    "
  `);
});

test("a second run changes nothing, and undoing leaves the folder as it was", async () => {
  const files = {
    "main.tf": `${SAMPLE}\n${call("m", "./m")}`,
    "m/main.tf": VENDOR + role("c"),
    "override.tf": "",
  };
  const { folder, tree } = await adopted(files);
  await adopt({ folder });
  expect(await readTree(folder)).toEqual(tree);
  expect(await undo({ folder })).toHaveLength(3);
  expect(await readTree(folder)).toEqual(files);
  expect(await undo({ folder })).toEqual([]);
});

test("after the last block is deleted, its override goes and the stand-in stays to destroy it", async () => {
  const root = VENDOR + call("m", "./m");
  const { folder } = await adopted({ "main.tf": root, "m/main.tf": VENDOR + role("c") });
  await writeTree({ "m/main.tf": VENDOR }, folder);
  expect((await adopt({ folder })).removed).toEqual([join(folder, "m", OVERRIDE_FILE)]);
  expect((await readTree(folder))[PROVIDERS_FILE]).toContain('alias = "mysql"');
});

test("where there is nothing to switch it writes nothing", async () => {
  const { written, report } = await adopted({ "main.tf": VENDOR + provider("endpoint = var.db") });
  expect({ written, report }).toEqual({ written: [], report: "No resource was switched to Grantwise.\n" });
});

test.each([
  ["a byte order mark and CRLF", { "main.tf": `\ufeff${SAMPLE.replaceAll("\n", "\r\n")}` }],
  ["an editor's leavings", { "main.tf": SAMPLE, ".#main.tf": "{", "main.tf~": "{", "old.tf/x": "" }],
  ["a .tofu file over its namesake", { "main.tofu": SAMPLE, "main.tf": role("hidden") }],
])("%s gives the same files", async (_, files) => {
  const texts = async (given: Files) => (await adopted(given)).written.map(({ text }) => text);
  expect(await texts(files)).toEqual(await texts({ "main.tf": SAMPLE }));
});

test("JSON is read as Terraform reads it", async () => {
  const { flat, switched } = await adopted({
    "main.tf.json": `{
      "//": "generated",
      "terraform": [{ "required_providers": { "mysql": { "source": "Petoju/MySQL" } } }],
      "provider": { "mysql": [{
        "alias": "replica", "//": "x", "max_open_conns": 2, "conn_params": { "a b": "c" },
        "endpoint": ${JSON.stringify('é"${lookup(var.hosts, "a")}\\%{ if var.x == "y" }\n%{ endif }$${z}')},
        "custom_tls": { "ca_cert": "ca.pem" }
      }] },
      "resource": { "mysql_role": { "a": { "name": "a", "provider": "mysql.replica" } } },
      "resource": { "mysql_role": { "b": [{ "name": "b" }] } }
    }`,
  });
  expect(switched).toEqual(["mysql_role.a", "mysql_role.b"]);
  expect(flat(PROVIDERS_FILE)).toContain(
    'mysql { max_open_conns = 2 conn_params = { "a b" = "c" } ' +
      'endpoint = "é\\"${lookup(var.hosts, "a")}\\\\%{ if var.x == "y" }\\n%{ endif }$${z}" ' +
      'custom_tls { ca_cert = "ca.pem" } }',
  );
});

test("any text around an interpolation in JSON stays text in HCL", async () => {
  const hcl = await loadHcl();
  const text = fc.string({ unit: fc.constantFrom(...'a"\\\n\r\t {}#E😀') });
  fc.assert(
    fc.property(text, text, (before, after) => {
      const quoted = hcl.quote(`${before}\${f("x")}${after}`);
      expect(hcl.parse(`a = ${quoted}`).attribute("a")?.text).toBe(quoted);
      expect(JSON.parse(quoted.replace('${f("x")}', "|"))).toBe(`${before}|${after}`);
    }),
    { seed: 1 },
  );
});

test("the user's own override files count", async () => {
  const { flat } = await adopted({
    "main.tf": SAMPLE,
    "override.tf": provider('endpoint = "tunnel"\ncustom_tls { ca_cert = "mine" }'),
    "a_override.tf.json": '{ "resource": { "mysql_role": { "a": { "provider": "mysql.replica" } } } }',
  });
  expect(flat(PROVIDERS_FILE)).toMatch(/endpoint = "tunnel" .* custom_tls \{ ca_cert = "mine" \}/);
  expect(flat(PROVIDERS_FILE)).not.toContain("dynamic");
  expect(flat(OVERRIDE_FILE)).toContain('"a" { provider = grantwise.mysql_replica }');
});

describe("modules", () => {
  test("each call hands down the stand-in for what it handed down before", async () => {
    const { flat } = await adopted({
      "main.tf": `${SAMPLE}\n${call("x", "./m")}${call("y", "./m", "providers = { mysql = mysql.replica }")}`,
      "m/main.tf": VENDOR + role("c"),
    });
    expect(flat(OVERRIDE_FILE)).toContain(
      'module "x" { providers = { grantwise.mysql = grantwise.mysql } } ' +
        'module "y" { providers = { mysql = mysql.replica grantwise.mysql = grantwise.mysql_replica } }',
    );
    expect(flat(`m/${OVERRIDE_FILE}`)).toContain("configuration_aliases = [grantwise.mysql]");
  });

  test("one that configures the vendor itself gets its own stand-in", async () => {
    const { flat } = await adopted({ "main.tf": call("m", "./m"), "m/main.tf": SAMPLE });
    expect(flat(`m/${PROVIDERS_FILE}`)).toContain("endpoint = var.replica");
    expect(flat(OVERRIDE_FILE)).toBeUndefined();
  });

  test("OpenTofu's for_each on a provider carries over", async () => {
    const { flat } = await adopted({
      "main.tf":
        VENDOR +
        provider('alias = "all"\nfor_each = var.servers\nendpoint = each.value') +
        call("m", "./m", "for_each = var.live\nproviders = { mysql = mysql.all[each.key] }"),
      "m/main.tf": VENDOR + role("c"),
    });
    expect(flat(PROVIDERS_FILE)).toContain('alias = "mysql_all" for_each = var.servers');
    expect(flat(OVERRIDE_FILE)).toContain("grantwise.mysql = grantwise.mysql_all[each.key]");
  });

  test("one that other configurations may call is pointed out", async () => {
    const { report } = await adopted(
      { "prod/main.tf": call("m", "../m"), "m/main.tf": VENDOR + role("c") },
      "prod",
    );
    expect(report).toContain("every other configuration that calls:\n  - ../m\n");
  });

  test("downloads are found in TF_DATA_DIR", async () => {
    const folder = await writeTree({
      "main.tf": call("m", "acme/db/mysql"),
      "data/modules/modules.json": '{ "Modules": [{ "Key": "m", "Dir": "data/modules/m/sub" }] }',
      "data/modules/m/sub/main.tf": VENDOR + role("c"),
    });
    expect(await adopt({ folder, dataFolder: "data" })).toMatchObject({
      switched: ["module.m.mysql_role.c"],
      touchesDownloads: true,
    });
  });

  test("one that uses Grantwise already keeps its name for it, its version and its blocks", async () => {
    const ours = 'gw = { source = "localhost/grantwise/grantwise", version = "0.1.0" }\n mysql =';
    const { flat, switched, left } = await adopted({
      "main.tf": VENDOR.replace("mysql =", ours) + role("a") + role("b", "provider = gw"),
    });
    expect({ switched, left }).toEqual({ switched: ["mysql_role.a"], left: [] });
    expect(flat(OVERRIDE_FILE)).toMatch(/gw = \{.*version = "0.1.0".*provider = gw.mysql/);
  });
});

test.each([
  ["private_ip is not supported", { "main.tf": VENDOR + provider("private_ip = true") + role("a") }],
  ["no argument custom_tls.novel", { "main.tf": VENDOR + provider("custom_tls { novel = 1 }") + role("a") }],
  [
    "An import block names its provider",
    { "main.tf": `${VENDOR}${role("a")}import {\nto = mysql_role.a["x"]\nprovider = mysql\n}` },
  ],
  ["no argument novel", { "main.tf": VENDOR + role("a", "novel = 1") }],
  ["does not stand in for acme/mysql", { "main.tf": VENDOR.replace("petoju", "acme") + role("a") }],
  ["No provider block has its alias", { "main.tf": VENDOR + role("a", "provider = mysql.gone") }],
  [
    "zzz_override.tf would overrule",
    { "main.tf": VENDOR + role("a"), "zzz_override.tf": role("a", "provider = mysql") },
  ],
  ["m/main.tf is empty", { "main.tf": call("m", "./m"), "m/main.tf": VENDOR + provider("") + role("a") }],
  [
    "In main.tf: private_ip",
    {
      "main.tf":
        VENDOR +
        provider('alias = "cloud"\nprivate_ip = true') +
        call("x", "./m") +
        call("y", "./m", "providers = { mysql = mysql.cloud }"),
      "m/main.tf": VENDOR + role("a"),
    },
  ],
])("a block stays with its vendor, and the report says: %s", async (reason, files) => {
  const { written, report } = await adopted(files);
  expect(report).toMatch(new RegExp(`Left with the vendor.*${reason}.*\n  - .*mysql_role.a`));
  expect(written).toEqual([]);
});

test("an unsupported argument that may be at its default is for the provider to judge", async () => {
  const settings = "private_ip = false\niam_database_authentication = var.iam";
  const { flat } = await adopted({ "main.tf": VENDOR + provider(settings) + role("a") });
  expect(flat(PROVIDERS_FILE)).toContain("iam_database_authentication = var.iam");
});

test("a secret that is written out goes only into a private file, and never into the report", async () => {
  const spare = provider('alias = "spare"\npassword = "unused-secret"');
  const { folder, report, flat } = await adopted({
    "main.tf": VENDOR + provider('password = "planted-secret"') + spare + role("a"),
  });
  expect((await stat(join(folder, PROVIDERS_FILE))).mode & 0o777).toBe(0o600);
  expect(flat(PROVIDERS_FILE)).not.toContain("unused-secret");
  expect(report).toContain("Keep out of version control");
  expect(report).not.toContain("planted-secret");
});

test.each([
  [/No configuration in/, { "README.md": "" }],
  [/main\.tf: Line 3 is not valid HCL/, { "main.tf": 'locals {\n a = 1\n b = = "x"\n}\n' }],
  [/main\.tf: Its lines end in CR alone/, { "main.tf": `# Access\n${SAMPLE}`.replaceAll("\n", "\r") }],
  [/main\.tf\.json: .*position/, { "main.tf.json": "{ oops" }],
  [/main\.tf: It is not UTF-8/, { "main.tf": Buffer.from(`\ufeff${SAMPLE}`, "utf16le") }],
  [/Cannot find module\.m: Run "terraform get"/, { "main.tf": `${SAMPLE}\n${call("m", "acme/db/mysql")}` }],
  [/module\.m calls itself/, { "main.tf": call("m", "./") }],
  [/"mysql_role" "a" is declared twice/, { "main.tf": SAMPLE, "copy.tf": role("a") }],
  [/is in the way/, { "main.tf": SAMPLE, [OVERRIDE_FILE]: "# mine" }],
  [/grantwise\.mysql is taken/, { "main.tf": `${SAMPLE}\nprovider "grantwise" { alias = "mysql" }` }],
])("it refuses with %s, having written nothing", async (message, files) => {
  const folder = await writeTree(files);
  const before = await readTree(folder);
  await expect(adopt({ folder })).rejects.toThrow(message);
  expect(await readTree(folder)).toEqual(before);
});

test("every connection that the provider has belongs to a vendor", () => {
  const known = [...VENDORS.values()].map(({ connection }) => connection);
  for (const { platform } of Object.values(RESOURCES)) expect(known).toContain(platform.connection);
});

test("each vendor gets its own stand-in, without the arguments that have no bearing on access", async () => {
  const { left, flat } = await adopted({
    "main.tf": `terraform {
      required_providers {
        databricks = { source = "databricks/databricks" }
        postgresql = { source = "cyrilgdn/postgresql" }
      }
    }
    provider "aws" {
      default_tags { tags = var.tags }
      endpoints {
        s3  = var.s3
        sts = var.sts
      }
    }
    provider "azurerm" {
      features {}
      use_oidc = true
    }
    provider "databricks" { host = var.host }
    resource "aws_lakeformation_permissions" "a" {}
    resource "azurerm_storage_data_lake_gen2_path" "a" {}
    resource "databricks_grants" "a" {}
    resource "postgresql_grant" "a" {}`,
  });
  expect(left).toEqual([]);
  expect(
    flat(PROVIDERS_FILE)
      ?.split(/ ?provider "grantwise" /)
      .slice(1),
  ).toEqual([
    '{ alias = "postgresql" postgresql {} }',
    '{ alias = "aws" aws { endpoints { sts = var.sts } } }',
    '{ alias = "azurerm" azure { use_oidc = true } }',
    '{ alias = "databricks" databricks { host = var.host } }',
  ]);
});
