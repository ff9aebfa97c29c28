import type { TestContext } from "vitest";
import { databricksLogins, startDatabricks } from "../../src/sandbox/databricks/index.ts";
import { lakeFormationLogins } from "../../src/sandbox/lakeformation/index.ts";
import type { Served } from "../../src/sandbox/serve.ts";
import type { Data, PolicyStage } from "../conformance/policy-stage.ts";
import { adlsStage } from "../platforms/adls/stage.ts";
import * as adls from "../platforms/adls/support.ts";
import { lakeStage } from "../platforms/lakeformation/stage.ts";
import * as lakeformation from "../platforms/lakeformation/support.ts";
import * as mysql from "../platforms/mysql/support.ts";
import * as postgresql from "../platforms/postgresql/support.ts";
import * as unity from "../platforms/unity-catalog/support.ts";
import { venueOf } from "../platforms/unity-catalog/venue.ts";
import { adlsPolicyStage } from "../policy/adls/stage.ts";
import { databricksPolicyStage } from "../policy/databricks/stage.ts";
import { lakePolicyStage } from "../policy/lakeformation/stage.ts";
import { mysqlPolicyStage } from "../policy/mysql/stage.ts";
import { postgresqlPolicyStage } from "../policy/postgresql/stage.ts";
import { unityPolicyStage } from "../policy/unity-catalog/stage.ts";
import type { MysqlServer } from "../support/mysql.ts";
import type { PostgresqlServer } from "../support/postgresql.ts";
import type { Blocks, Options } from "../support/stack.ts";
import { httpUpstream, mysqlUpstream, postgresqlUpstream, type Upstream } from "./upstreams.ts";

/** A platform's conformance stage, with what it takes to make things go wrong there. */
export interface Rig extends PolicyStage {
  readonly upstream: Upstream;
  /** How the operator connects to the server itself, or to a relay's port. */
  connecting(port?: number): Options;
  readonly entity?: Entity;
  readonly service?: Pick<Served, "mishaps" | "requests">;
  /** A login whose tokens the service can make expire. */
  token?(): Promise<{ readonly options: Options; expire(): void }>;
}

/** Something called `ledger`, which is created together with a grant. */
export interface Entity {
  readonly blocks: Blocks;
  readonly importId: string;
  /** What a policy adds to its target, if it can create one. */
  readonly policy?: { readonly principal: string; readonly line: Data };
  state(): Promise<"absent" | "bare" | "granted">;
  removeByHand(): Promise<unknown>;
}

const PASSWORD = "ledger-test-password";
const loopback = (port: number): string => `http://127.0.0.1:${port}`;

export async function mysqlRig(server: MysqlServer): Promise<Rig> {
  const given = await mysqlPolicyStage(server);
  return {
    ...given,
    upstream: mysqlUpstream(server.port),
    connecting: (port = server.port) =>
      mysql.connecting(server, server.admin, { endpoint: `127.0.0.1:${port}` }),
    entity: {
      blocks: {
        ledger: mysql.user({ user: "ledger", plaintext_password: PASSWORD }),
        reads: mysql.grant({ user: "ledger", database: "shop", privileges: ["INSERT"] }, "ledger"),
      },
      importId: "ledger@%",
      policy: { principal: "ledger", line: { to: "ledger@%", on: "database:shop", privileges: ["INSERT"] } },
      async state() {
        const [row] = await server.sql(`SELECT db.Insert_priv granted
          FROM mysql.user LEFT JOIN mysql.db USING (User) WHERE User = 'ledger'`);
        return !row ? "absent" : row.granted === "Y" ? "granted" : "bare";
      },
      removeByHand: () => server.sql("DROP USER IF EXISTS ledger"),
    },
  };
}

export async function postgresqlRig(server: PostgresqlServer): Promise<Rig> {
  const given = await postgresqlPolicyStage(server);
  const state: Entity["state"] = async () => {
    const granted = await postgresql.holds(
      server,
      "has_table_privilege(oid, 'sales.c', 'SELECT') FROM pg_roles WHERE rolname = 'ledger'",
    );
    return granted === undefined ? "absent" : granted ? "granted" : "bare";
  };
  return {
    ...given,
    upstream: postgresqlUpstream(server.port),
    connecting: (port = server.port) => postgresql.connecting(server, server.admin, { port }),
    entity: {
      blocks: {
        ledger: postgresql.role("ledger", { login: true, password: PASSWORD }),
        reads: postgresql.grant({ role: "ledger", objects: ["c"] }, "ledger"),
      },
      importId: "ledger",
      policy: {
        principal: "ledger",
        line: { to: "ledger", on: "table:shop.sales.c", privileges: ["SELECT"] },
      },
      state,
      removeByHand: async () =>
        (await state()) === "absent" || server.sql("DROP OWNED BY ledger; DROP ROLE ledger", "shop"),
    },
  };
}

type Workspace = Awaited<ReturnType<typeof startDatabricks>>;

/** `empower` gives the service principal, whose tokens expire, what the stage gave the operator. */
function onWorkspace(workspace: Workspace, empower: (principal: string) => unknown) {
  const { principal, secret } = databricksLogins["service-principal"];
  return {
    upstream: httpUpstream(workspace.url),
    connecting: (port?: number) => unity.as({ url: port ? loopback(port) : workspace.url }, "user"),
    service: workspace,
    async token() {
      await empower(principal);
      const login = {
        host: workspace.url,
        auth_type: "oauth-m2m",
        client_id: principal,
        client_secret: secret,
      };
      return {
        options: { provider: { databricks: login } },
        expire: () => workspace.handle.expireOAuthTokens(),
      };
    },
  };
}

export async function databricksRig(context: TestContext): Promise<Rig> {
  const workspace = await startDatabricks();
  context.onTestFinished(workspace.close);
  const given = await databricksPolicyStage(context, workspace);
  const { handle } = workspace;
  const parent = handle.objectAt("/Stage");
  return {
    ...given,
    ...onWorkspace(workspace, (principal) =>
      handle.setPermissions(parent, { ...handle.permissions(parent), [principal]: "CAN_MANAGE" }),
    ),
  };
}

export async function unityRig(context: TestContext): Promise<Rig> {
  const workspace = await startDatabricks();
  context.onTestFinished(workspace.close);
  const venue = venueOf(workspace);
  const { catalog, operator } = venue;
  return {
    ...(await unityPolicyStage(context, venue)),
    ...onWorkspace(workspace, async (principal) =>
      venue.setGrant(catalog, principal, (await venue.grants(catalog))[operator.name]),
    ),
  };
}

export async function adlsRig(context: TestContext): Promise<Rig> {
  const stage = await adlsStage(context, { login: "acl-only" });
  const service = stage.adls;
  const [path, entry] = [`${adls.FS}/ledger`, `group:${adls.ANALYSTS}:r-x`];
  return {
    ...adlsPolicyStage(stage),
    upstream: httpUpstream(service.url, service.certificate),
    // A token is never sent over plain HTTP, so the relay takes the key.
    connecting: (port) =>
      adls.withKey(service, {
        operator: adls.ETL,
        ...(port && { storage_endpoint: `${loopback(port)}/{account}` }),
      }),
    service,
    token: async () => ({ options: stage.options, expire: () => service.tokens.expireAll() }),
    entity: {
      blocks: { ledger: adls.directory("ledger", entry) },
      importId: adls.urlId("scratch/ledger"),
      state: async () =>
        !service.lake.get(path) ? "absent" : service.lake.acl(path).includes(entry) ? "granted" : "bare",
      removeByHand: async () => service.lake.get(path) && service.lake.remove(path),
    },
  };
}

export async function lakeRig(context: TestContext): Promise<Rig> {
  const stage = await lakeStage(context);
  const { lake } = stage;
  return {
    ...lakePolicyStage(stage),
    upstream: httpUpstream(lake.url),
    connecting(port) {
      const url = port ? loopback(port) : lake.url;
      const endpoints = [{ lakeformation: url, sts: url, glue: url }];
      return lakeformation.connecting(lake, lakeFormationLogins.admin.arn, { endpoints });
    },
    service: lake,
    token: async () => ({
      options: lakeformation.connecting(lake, lakeFormationLogins.analyst.arn, {
        endpoints: [{ lakeformation: lake.url, sts: lake.url, glue: lake.url }],
        assume_role: [{ role_arn: lakeFormationLogins.admin.arn }],
      }),
      expire: () => lake.console.advanceClock(2 * 3_600_000),
    }),
  };
}
