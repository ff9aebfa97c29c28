import { readFile } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { dirname, join } from "node:path";
import { describe, expect, type TestContext, test } from "vitest";
import type { Values } from "../../src/schema/value.ts";
import { door } from "../conformance/policy.ts";
import { connectionOf, policyFile } from "../conformance/policy-stage.ts";
import { listen } from "../connect/support/loopback.ts";
import { httpProxy } from "../connect/support/proxies.ts";
import { trustSandboxes } from "../platforms/adls/support.ts";
import * as mysql from "../platforms/mysql/support.ts";
import * as postgresql from "../platforms/postgresql/support.ts";
import { useMysql } from "../support/mysql.ts";
import { usePostgresql } from "../support/postgresql.ts";
import { hclOf } from "../support/real-stack.ts";
import { type Options, stack } from "../support/stack.ts";
import { cli, workspace } from "../support/terraform.ts";
import { having, planted, SECRET_STAGES, type SecretStage } from "./secret-stages.ts";

trustSandboxes();

/** A secret shows if any long run of its letters and digits does, whatever was made of its punctuation. */
function expectNone(secrets: Iterable<string>, output: string) {
  const traces = [...secrets].map((secret) => secret.match(/[\w-]{12,}/g) ?? [secret]);
  const lines = output
    .split("\n")
    .filter((line) => traces.flat().some((trace) => line.includes(trace.slice(0, 24))));
  expect(lines.map((line) => line.slice(0, 600))).toEqual([]);
}

/** A reply that quotes the whole request, in the fields that each service's errors have. */
const ECHOES = {
  "a JSON error": (text: string, { url }: Request) => {
    const error = url.includes("token") ? "invalid_client" : { code: "Echo", message: text };
    return Response.json(
      { __type: "InvalidInputException", message: text, error, error_description: text },
      { status: 400 },
    );
  },
  "an XML error": (text: string) =>
    new Response(
      `<ErrorResponse><Error><Code>Echo</Code><Message>${markup(text)}</Message></Error></ErrorResponse>`,
      {
        status: 403,
      },
    ),
  // A message keeps the start of a page, and must not keep the start of a secret with it.
  "a long page": (text: string) =>
    new Response(`<pre>${".".repeat(470)}${markup(text)}</pre>`, {
      headers: { "content-type": "text/html" },
    }),
};

function markup(text: string) {
  return text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll('"', "&quot;");
}

describe.concurrent.each(Object.entries(SECRET_STAGES))("%s", (_name, setUp) => {
  test.for(Object.entries(ECHOES))(
    "no secret shows when each request in turn is quoted in %s",
    async ([, echo], context) => {
      const { platform, service, options, secret, line, block } = await setUp(context);
      const secrets = new Set([secret[1]]);
      let [seen, first] = [0, 0];
      const reply = async (request: Request) => {
        const headers = ["x-amz-security-token", "authorization"].flatMap(
          (name) => request.headers.get(name) ?? [],
        );
        const sent = headers
          .filter((header) => !/^(AWS4|SharedKey)/.test(header))
          .map((header) => header.replace(/^\w+ /, ""));
        for (const each of sent) secrets.add(each);
        return echo(`${sent.join(" ")} ${await request.text()}`, request);
      };
      service.mishaps.inject({ kind: "reply", reply }, { when: () => seen++ >= first });

      const policy = door(platform, { principals: [line.to], objects: [line.on] }, options);
      for (let isDone = false; !isDone; first += 1) {
        seen = 0;
        const report = await policy.apply([line]);
        isDone = seen <= first;
        expectNone(secrets, JSON.stringify(report));
        if (isDone) expect(report.outcome).toBe("applied");
      }
      expect(first).toBeGreaterThan(3);
      first = 0;
      const { errors, output } = await stack(options).tryApply({ block });
      expect(errors).not.toEqual([]);
      expectNone(secrets, output);
    },
  );
});

/** A proxy in front of a database, which refuses each statement that has a password and quotes it. */
async function quotingProxy(port: number, refusal: (statement: string) => Buffer, quoted: string[]) {
  const proxy = createServer((client) => {
    const server = connect(port, "127.0.0.1").on("error", () => client.destroy());
    server.pipe(client).on("close", () => server.destroy());
    client.on("data", (bytes) => {
      const [statement] =
        /(CREATE|ALTER) (USER|ROLE) [^\0]*(IDENTIFIED|PASSWORD)[^\0]*/.exec(String(bytes)) ?? [];
      if (statement) quoted.push(statement);
      if (statement) client.write(refusal(statement));
      else server.write(bytes);
    });
  });
  return listen(proxy);
}

function mysqlError(message: string) {
  const packet = Buffer.concat([Buffer.of(0, 0, 0, 1, 0xff, 0x51, 0x04), Buffer.from(`#HY000${message}`)]);
  packet.writeUIntLE(packet.length - 4, 0, 3);
  return packet;
}

function postgresqlError(message: string) {
  const packet = Buffer.from(`E....SERROR\0C42000\0M${message}\0\0`);
  packet.writeUInt32BE(packet.length - 1, 1);
  return Buffer.concat([packet, Buffer.from("Z\0\0\0\x05T")]);
}

const LOUDEST = {
  TF_LOG: "TRACE",
  DEBUG: "*",
  AZURE_LOG_LEVEL: "verbose",
  TYPESPEC_RUNTIME_LOG_LEVEL: "verbose",
  NODE_DEBUG: "http,https,undici,fetch,tls,child_process,mysql2",
};

describe("with the databases", () => {
  const [my, pg] = [useMysql("mysql-8.4"), usePostgresql("postgresql-18")];
  const hash = `*${"5EC4E7".repeat(6)}0000`;
  const accounts = {
    plain: mysql.user({ user: "plain", plaintext_password: planted("it's\\plain") }),
    written: mysql.user({ user: "written", password_wo: planted("written"), password_wo_version: 1 }),
    role: postgresql.role("plain", { password: planted("role") }),
  };
  const ofAccounts = [planted("it's\\plain"), planted("written"), planted("role"), hash];
  const both = (...options: Options[]): Options => ({
    provider: Object.assign({}, ...options.map(({ provider }) => provider)),
    env: Object.assign({}, ...options.map(({ env }) => env)),
  });

  test("a statement that is refused, or quoted back, shows no password and no hash", async () => {
    const hashed = mysql.user({
      user: "hashed",
      auth_plugin: "caching_sha2_password",
      auth_string_hashed: hash,
    });
    const superuser = postgresql.role("plain", { password: planted("role"), superuser: true });
    const refused = await stack(both(mysql.connecting(my), postgresql.connecting(pg))).tryApply({
      hashed,
      superuser,
    });
    expect(refused.errors).toHaveLength(2);

    const quoted: string[] = [];
    const through = both(
      mysql.connecting(my, my.admin, {
        endpoint: `127.0.0.1:${await quotingProxy(my.port, mysqlError, quoted)}`,
      }),
      postgresql.connecting(pg, pg.admin, { port: await quotingProxy(pg.port, postgresqlError, quoted) }),
    );
    const echoed = await stack(through).tryApply({ ...accounts, hashed });
    expect(echoed.errors).toHaveLength(4);
    const sent = quoted.flatMap((statement) => statement.match(/(?<=\$4096:)[^']+|(?<=0x)\w+/g) ?? []);
    expect(sent).toHaveLength(quoted.filter((statement) => /SCRAM|0x/.test(statement)).length);
    expectNone([...ofAccounts, ...sent], refused.output + echoed.output);
  });

  /** Every platform at once, so that one command meets them all. */
  async function everything(context: TestContext) {
    await Promise.all([my.reset(), pg.reset()]);
    await Promise.all([my.sql("CREATE USER app"), pg.sql("CREATE ROLE app")]);
    const names = [
      "Databricks with a token",
      "Data Lake with a client secret",
      "Lake Formation with an assumed role",
    ] as const;
    const stages: Omit<SecretStage, "service">[] = [
      {
        platform: "mysql",
        options: mysql.connecting(my),
        secret: ["password", my.admin.password],
        line: { to: "app@%", on: "database:shop", privileges: ["SELECT"] },
        block: accounts.plain,
      },
      {
        platform: "postgresql",
        options: postgresql.connecting(pg, pg.root),
        secret: ["password", pg.root.password],
        line: { to: "app", on: "database:postgres", privileges: ["CREATE"] },
        block: accounts.role,
      },
      ...(await Promise.all(names.map((name) => SECRET_STAGES[name](context)))),
    ];
    return stages;
  }

  async function policyOf(stages: readonly Omit<SecretStage, "service">[]) {
    const targets = stages.map(async ({ platform, options, line }) => {
      const owns = { principals: [line.to], objects: [line.on] };
      return [
        platform,
        { platform, connection: await connectionOf(platform, options), owns, grants: [line] },
      ];
    });
    return policyFile({ version: 1, targets: Object.fromEntries(await Promise.all(targets)) });
  }

  test("the loudest logs of both doors hold no secret, nor does a saved plan or an import", async (context) => {
    const stages = await everything(context);
    const { provider, env: given } = both(...stages.map(({ options }) => options));
    const env = { ...given, ...LOUDEST };
    const tf = await workspace({ env });
    const blocks = Object.fromEntries(stages.map(({ platform, block }) => [platform, block]));
    await tf.write(hclOf({ ...blocks, written: accounts.written }, provider));
    const terraform = await tf.run("apply", "-auto-approve", "-no-color");

    const cwd = dirname(
      await policyOf([...stages, await SECRET_STAGES["Unity Catalog with a client secret"](context)]),
    );
    const ofDatabases = {
      ...{ MYSQL_ENDPOINT: my.endpoint, MYSQL_USERNAME: "root", MYSQL_PASSWORD: my.root.password },
      ...{
        PGHOST: pg.host,
        PGPORT: `${pg.port}`,
        PGUSER: "root",
        PGPASSWORD: pg.root.password,
        PGSSLMODE: "disable",
      },
    };
    const run = (line: string) => cli(line.split(" "), { cwd, env: { ...env, ...ofDatabases } });
    const runs = [terraform, await run("plan --statements --out plan.json")];
    for (const platform of ["mysql", "postgresql"]) {
      const imports = ["yaml", "hcl"].map((format) =>
        run(`import --platform ${platform} --principals plain --format ${format}`),
      );
      runs.push(...(await Promise.all(imports)));
    }
    expect(runs.map(({ code }) => code)).toEqual(runs.map(() => 0));

    const [{ hex }] = await my.sql(
      "SELECT HEX(authentication_string) hex FROM mysql.user WHERE User = 'plain'",
    );
    const [verifier] = await pg.column(
      "SELECT split_part(rolpassword, ':', 3) FROM pg_authid WHERE rolname = 'plain'",
    );
    const output = [...runs.map(({ output }) => output), await readFile(join(cwd, "plan.json"), "utf8")].join(
      "\n",
    );
    expect(output).toContain("azure:");
    const issued = ["eyJ", "$A$005$", "SCRAM-SHA-256$", String(hex), String(verifier)];
    expectNone(
      [...stages.map(({ secret }) => secret[1]), planted("client_secret"), ...ofAccounts, ...issued],
      output,
    );
  });

  test("nor do they when a login or a proxy's password is refused", async (context) => {
    const stages = await everything(context);
    const { env } = both(...stages.map(({ options }) => options));
    const wrong = stages.map((stage) => ({
      ...stage,
      options: having(stage.options, {
        [stage.secret[0]]: planted("wrong"),
        ...(stage.platform === "lakeformation" && { token: planted("wrong") }),
      }),
    }));

    // The proxy refuses every tunnel, so the name behind it is never looked up.
    const { address, requests } = await httpProxy({ to: my.port, refusal: 407 });
    const proxy = `http://me:${encodeURIComponent(planted("proxy"))}@${address}`;
    const behind = "https://service.invalid";
    const ways: Record<string, Values> = {
      mysql: { proxy },
      postgresql: { proxy },
      databricks: { host: behind },
      adls: { storage_access_key: btoa(planted("key")), storage_endpoint: `${behind}/{account}` },
      lakeformation: { endpoints: [{ lakeformation: behind, sts: behind, glue: behind }] },
    };
    const proxied = stages.map((stage) => ({
      ...stage,
      options: having(stage.options, ways[stage.platform]),
    }));

    const plan = async (file: string, more = {}) =>
      cli(["plan", "--format", "json", "-f", file], { env: { ...env, ...LOUDEST, ...more } });
    const runs = await Promise.all([
      plan(await policyOf(wrong)),
      plan(await policyOf(proxied), { HTTPS_PROXY: proxy }),
    ]);
    for (const { stdout } of runs)
      expect(JSON.parse(stdout).targets.map(({ errors }) => errors.length)).toEqual(stages.map(() => 1));
    expect(requests.length).toBeGreaterThanOrEqual(stages.length);
    const secrets = [
      planted("wrong"),
      planted("proxy"),
      btoa(`me:${planted("proxy")}`),
      btoa(planted("key")),
    ];
    expectNone(
      [...secrets, ...stages.map(({ secret }) => secret[1])],
      runs.map(({ output }) => output).join("\n"),
    );
  });
});
