import { loadHcl } from "../../src/adopt/syntax/hcl.ts";
import { parseJson } from "../../src/adopt/syntax/json.ts";
import { formatAddress, parseAddress } from "../../src/connect/address.ts";
import { gistOf } from "../../src/connect/databricks/errors.ts";
import { bypassesProxy, parseProxy } from "../../src/connect/proxy.ts";
import { formatAcl, parseAcl } from "../../src/platforms/adls/acl/entries.ts";
import { formatProperties, parseProperties } from "../../src/platforms/adls/declaration.ts";
import { accountOf, canonicalPath } from "../../src/platforms/adls/location.ts";
import { identityOf, principalName } from "../../src/platforms/lakeformation/principals.ts";
import { parseParams } from "../../src/platforms/mysql/client/params.ts";
import { matchesPattern } from "../../src/platforms/mysql/patterns.ts";
import { formatPrivileges, parsePrivileges } from "../../src/platforms/mysql/privileges.ts";
import { accountsIn } from "../../src/platforms/mysql/read/greeting.ts";
import { canonicalRequirement } from "../../src/platforms/mysql/requirement.ts";
import { parseItem } from "../../src/platforms/postgresql/acl.ts";
import { checkedExpiry } from "../../src/platforms/postgresql/role-settings.ts";
import { parseSignature, sameArguments } from "../../src/platforms/postgresql/signature.ts";
import type { Dialect } from "../../src/policy/dialect.ts";
import { DIALECTS } from "../../src/policy/dialects.ts";
import { escaped, objectOf, parsePrincipal, parseSelector, selectorText } from "../../src/policy/names.ts";
import { typed } from "../../src/schema/complete.ts";
import { redacted } from "../../src/support/secrets.ts";
import { recall, remember } from "../../src/terraform/lifecycle/memory.ts";
import { fitted } from "../../src/terraform/lifecycle/upgrade.ts";
import { timeout } from "../../src/terraform/resources/adls/timeouts.ts";
import { RESOURCES } from "../../src/terraform/resources/index.ts";
import { targetOf } from "../../src/terraform/resources/mysql/grant-target.ts";

export interface Reader {
  readonly samples: readonly string[];
  /** If it gives text, that is the canonical spelling, which must read as itself. */
  read(text: string): unknown;
  /** What it throws for its caller to word, if that is no Fault. */
  readonly refusal?: ErrorConstructor | SyntaxErrorConstructor;
}

const ETL = "0e71e71e-0000-4000-8000-000000000001";
const ROLE = "arn:aws:iam::111122223333:role/data/analyst";
const LAKE = "https://datalake.dfs.core.windows.net";

const IMPORT_IDS: Readonly<Record<string, readonly string[]>> = {
  mysql_grant: ["e@x.com@%@shop@*", "r@@`a@b`@`t``1`", "u@h@*@*;r", "u@h@PROCEDURE d@p", "u@h@PROXY v@%"],
  mysql_user: ["e@x.com@10.%"],
  mysql_default_roles: ["app@%"],
  mysql_role: ["reader"],
  mysql_database: ["shop"],
  postgresql_role: ["app"],
  postgresql_grant: [
    "r/d/s/table/a,b",
    "r/d//database",
    "r/d/s/column/t/a,b/SELECT",
    'r/d/s/function/f(int, "T"),g',
  ],
  postgresql_grant_role: ["a%2Fb/c"],
  postgresql_default_privileges: ["r/d/s/o/table"],
  databricks_permissions: ["/clusters/0101-ab", "/sql/warehouses/ab12", "/authorization/tokens"],
  databricks_grant: ["table/main.sales.orders/a/b"],
  databricks_grants: ["external_location/raw"],
  azurerm_storage_data_lake_gen2_filesystem: [`${LAKE}/raw`],
  azurerm_storage_data_lake_gen2_path: [`${LAKE}/raw/a b/c`],
  grantwise_adls_acl: [`${LAKE}/raw/`, `${LAKE}/raw/a`],
  aws_lakeformation_permissions: [
    `${ROLE}|table@111122223333@us-east-1|d|*`,
    `${ROLE}|lf_tag_policy|TABLE|k|a,b%2C|l|c`,
    "111122223333|data_location|arn:aws:s3:::b/p",
    "IAM_ALLOWED_PRINCIPALS|lf_tag|k|a,b",
  ],
};

function importIds(): [string, Reader][] {
  return Object.entries(RESOURCES).flatMap(([type, { schema, importing, declare }]): [string, Reader][] => {
    if (!importing) return [];
    const read = (id: string) => {
      const parsed = importing.parse(id);
      if (!parsed) return undefined;
      const values = typed(schema, fitted(schema, parsed as never));
      const declared = declare(values);
      // A Data Lake id does not say which subscription its account is in, so it cannot be written back.
      return "storage_account_id" in values ? declared : importing.format(values);
    };
    return [[`an import id of ${type}`, { samples: IMPORT_IDS[type], read }]];
  });
}

/** Lines of each platform: to whom, on what, and a privilege. */
const LINES: Readonly<Record<string, readonly (readonly [string, string, string])[]>> = {
  mysql: [
    ["e@x.com@%", "table:a\\.b.t*", "SELECT (a, `b``c`)"],
    ["r\\*", "proxy:u@h", "PROXY"],
    ["r", "global", "reload"],
  ],
  postgresql: [
    ["app", "table:d.s.t", 'SELECT (a, "B""c")'],
    ['"Public"', 'routine:d.s.f(int, "T")', "execute"],
  ],
  databricks: [
    ["group:a@b", "directory:/Workspace/a/b*", "can read"],
    ["A@x.com", "tokens", "CAN_USE"],
  ],
  "unity-catalog": [
    ["`a b`", "table:A.`b`.c", "select"],
    ["deleted:12", "metastore", "create catalog"],
  ],
  adls: [
    [`user: ${ETL}`, "path:datalake/raw/a/b*", "r-x"],
    ["other::", "path:datalake/raw", "read"],
  ],
  lakeformation: [
    [ROLE, "table:111122223333::d.t", 'SELECT EXCEPT(a, "b""c"), DESCRIBE'],
    [ROLE, 'tagged_tables:k=a|"b c" & l=*', "SELECT"],
    [ROLE, "location:arn:aws:s3:::b/p/", "DATA_LOCATION_ACCESS"],
    [ROLE, "tag:k", "ASSOCIATE(a, b)"],
  ],
};

function policyReaders(platform: string, dialect: Dialect): [string, Reader][] {
  const lines = LINES[platform];
  const principal = (text: string) =>
    parsePrincipal(text, dialect)
      .map((piece) => escaped(piece))
      .join("*");
  const object = (text: string) => selectorText(parseSelector(text, dialect), dialect);
  const line = (text: string) => {
    const [to, on = "", privilege = ""] = text.split("\v");
    const named = { to: parsePrincipal(to, dialect).join("*"), on: objectOf(parseSelector(on, dialect)) };
    dialect.check({ ...named, privileges: [privilege], options: {}, additive: false });
    return named;
  };
  return [
    [`a principal of ${platform}`, { samples: lines.map(([to]) => to), read: principal }],
    [`an object of ${platform}`, { samples: lines.map(([, on]) => on), read: object }],
    [`a line of ${platform}`, { samples: lines.map((parts) => parts.join("\v")), read: line }],
  ];
}

const ofPolicies = await Promise.all(
  Object.entries(DIALECTS).map(async ([platform, load]) => policyReaders(platform, await load())),
);
const hcl = await loadHcl();

/** Every parser of ours that takes a text. Those that read files are in files.test.ts. */
export const READERS: Readonly<Record<string, Reader>> = {
  ...Object.fromEntries([...importIds(), ...ofPolicies.flat()]),
  "an address": {
    samples: ["db.example.com:3306", "[::1]:1"],
    read: (text) => [parseAddress(text, 1)].map((address) => address && formatAddress(address))[0],
  },
  "a proxy": { samples: ["socks5://u:p%40@h:1", "h:3128"], read: (text) => parseProxy(text, []) },
  "a no_proxy list": {
    samples: ["*.a.com, .b.com:443 10.0.0.0/8,[::1]"],
    read: (text) => ["10.0.0.1", "a".repeat(60)].map((host) => bypassesProxy({ host, port: 443 }, text)),
  },
  "an error page": { samples: ["<title>No</title><pre>a b</pre>"], read: (text) => [gistOf(text)] },
  "a log line": {
    samples: ["authorization: 'Basic YTpi' http://u:p@h eyJhbGciOiJI.e30.x"],
    read: (text) => [redacted(text)],
  },
  "MySQL privileges": {
    samples: ['select (a, `b``c`, "d")', "SHOW VIEW"],
    read: (text) => formatPrivileges(parsePrivileges([text], "table"))[0],
  },
  "MySQL's database argument": {
    samples: ["FUNCTION d.f", "PROXY u@h"],
    read: (text) => targetOf(text, "*", []),
  },
  "MySQL accounts": { samples: ["`a``b`@`%`,'c'@'h', d@h"], read: accountsIn },
  "a MySQL pattern": { samples: ["a\\_%b_%a"], read: (text) => matchesPattern(text, "a".repeat(64)) },
  "a TLS requirement": {
    samples: ["SUBJECT '/a''b' AND ISSUER \"c\""],
    read: (text) => canonicalRequirement(text, ""),
  },
  conn_params: {
    samples: ["timeout=1m30.5s", "wait_timeout='a''b'"],
    read: (text) => parseParams({ [text.split("=")[0]]: text.slice(text.indexOf("=") + 1) }),
  },
  "a PostgreSQL ACL item": { samples: ['"a""b"=r*w/c'], read: (text) => parseItem(text) },
  "a PostgreSQL signature": {
    samples: ['f (VARIADIC a numeric(1, 2)[], s."T", float(3))'],
    read: (text) => sameArguments(parseSignature(text).args ?? "", "numeric[], s.t, real"),
  },
  "a PostgreSQL expiry": {
    samples: ["2031-01-31 18:00:00.5+01", "9999-12-31T23:59-01:30", "infinity"],
    read: (text) => checkedExpiry(text, ""),
  },
  "a Data Lake ACL": {
    samples: [`user::rwx,default:group:${ETL}:r-x,other::--t`],
    read: (text) => formatAcl(parseAcl(text)),
    refusal: SyntaxError,
  },
  "a Data Lake path": { samples: ["/a//b c/"], read: canonicalPath },
  "a storage account's id": {
    samples: ["/subscriptions/1/resourceGroups/g/providers/Microsoft.Storage/storageAccounts/lake"],
    read: (text) => [accountOf(text)],
  },
  "a filesystem's properties": {
    samples: ["a=YQ==, b="],
    read: (text) => formatProperties(parseProperties(text)),
  },
  "a time limit": { samples: ["1h30.5m"], read: (read) => timeout({ timeouts: { read } as never }, "read") },
  "an AWS principal": {
    samples: [ROLE, "111122223333:iamprincipals"],
    read: (text) => identityOf(text) && principalName(text),
  },
  "a block's private data": {
    samples: ['{"grantwise":{"format":1,"realm":"a","kept":[{"on":["t","a"],"to":["u"],"name":"S"}]}}'],
    read: (text) => String(remember(recall(Buffer.from(text)))),
  },
  HCL: {
    // biome-ignore lint/suspicious/noTemplateCurlyInString: HCL's own templates
    samples: ['provider "mysql" {\n  a = { b = ["${c}"] }\n  d = <<E\nf\nE\n  g {}\n}'],
    read: (text) => hcl.parse(text).blocks("provider", 1),
    refusal: SyntaxError,
  },
  "Terraform's JSON": {
    // biome-ignore lint/suspicious/noTemplateCurlyInString: HCL's own templates
    samples: ['{"provider":{"mysql":[{"a":{"b":["${c}",1.5,null]}}]}}'],
    read: (text) =>
      parseJson(text, hcl)
        .blocks("provider", 1)
        .map(({ body }) => body.attribute("a")),
    refusal: SyntaxError,
  },
};
