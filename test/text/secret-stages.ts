import type { TestContext } from "vitest";
import { databricksLogins, startDatabricks } from "../../src/sandbox/databricks/index.ts";
import {
  CONSUMER,
  lakeFormationLogins,
  roleArn,
  WEB_IDENTITY_TOKEN,
} from "../../src/sandbox/lakeformation/index.ts";
import type { Served } from "../../src/sandbox/serve.ts";
import type { Values } from "../../src/schema/value.ts";
import type { Data } from "../conformance/policy-stage.ts";
import * as adls from "../platforms/adls/support.ts";
import * as databricks from "../platforms/databricks/support.ts";
import * as lakeformation from "../platforms/lakeformation/support.ts";
import * as unity from "../platforms/unity-catalog/support.ts";
import type { Block, Options } from "../support/stack.ts";

/** One way of logging in to a simulated service, and one grant to make there. */
export interface SecretStage {
  readonly platform: string;
  readonly service: Served;
  readonly options: Options;
  /** The argument that holds the secret, and its value. */
  readonly secret: readonly [argument: string, value: string];
  readonly line: Data & { readonly on: string };
  readonly block: Block;
}

/** It has what a URL, JSON and HTML each spell in their own way. */
export const planted = (use: string) => `pl4nted-${use}/"Zq&9 <x>+7Kw`;

const settingsOf = ({ provider = {} }: Options) => Object.values(provider)[0] as Values;

export function having({ provider = {}, env }: Options, more: Values): Options {
  const [[name, settings]] = Object.entries(provider);
  return { provider: { [name]: { ...(settings as Values), ...more } }, env };
}

async function workspaceOf({ onTestFinished }: TestContext, login: "token" | "client_secret") {
  const service = await startDatabricks();
  onTestFinished(service.close);
  const { principal } = databricksLogins["service-principal"];
  const secret = planted(login).replace(" ", "");
  service.handle.addMember("admins", principal);
  service.handle.setOwner(unity.ORDERS, principal);
  if (login === "token") service.handle.addPersonalToken(databricks.USER, secret);
  else service.handle.addSecret(principal, secret);
  const options = databricks.connecting(service, login === "token" ? "user" : "service-principal", {
    [login]: secret,
  });
  return { service, options, secret: [login, secret] as const };
}

async function lakeOf(
  { onTestFinished }: TestContext,
  login: "client_secret" | "oidc_token" | "storage_access_key",
) {
  const service = await adls.sandbox({}, onTestFinished);
  const bySecret = adls.connecting(service, "contributor");
  const token = service.envFor("contributor", { method: "oidc-token" }).ARM_OIDC_TOKEN;
  const { client_secret: _, ...rest } = settingsOf(bySecret);
  const options = {
    client_secret: bySecret,
    oidc_token: { ...bySecret, provider: { azure: { ...rest, use_oidc: true, oidc_token: token } } },
    storage_access_key: adls.withKey(service),
  }[login];
  return {
    platform: "adls",
    service,
    options,
    secret: [login, String(settingsOf(options)[login])] as const,
    line: { to: `group:${adls.ANALYSTS}`, on: `path:${adls.FS}`, privileges: ["r-x"] },
    block: adls.acl("/", `group:${adls.ANALYSTS}:r-x`),
  };
}

const role_arn = lakeFormationLogins.admin.arn;

async function catalogOf(context: TestContext, settings: Values, secret: SecretStage["secret"]) {
  const { lake } = await lakeformation.rig(context);
  const trusting = { ...lake.console.identity(role_arn), webIdentityToken: WEB_IDENTITY_TOKEN };
  lake.console.addIdentity(trusting);
  const endpoints = [{ lakeformation: lake.url, sts: lake.url, glue: lake.url }];
  return {
    platform: "lakeformation",
    service: lake,
    options: lakeformation.connecting(lake, lakeFormationLogins.admin.arn, {
      endpoints,
      max_retries: 1,
      ...settings,
    }),
    secret,
    line: { to: roleArn(CONSUMER, "analyst"), on: "table:analytics.events", privileges: ["SELECT"] },
    block: lakeformation.grant(["SELECT"], lakeformation.EVENTS),
  };
}

export const SECRET_STAGES = {
  "Databricks with a token": async (context) => ({
    platform: "databricks",
    ...(await workspaceOf(context, "token")),
    line: { to: "analysts", on: `cluster:${databricks.CLUSTER.id}`, privileges: ["CAN_RESTART"] },
    block: databricks.permissions({ cluster_id: databricks.CLUSTER.id }, { analysts: "CAN_RESTART" }),
  }),
  "Unity Catalog with a client secret": async (context) => ({
    platform: "unity-catalog",
    ...(await workspaceOf(context, "client_secret")),
    line: { to: "auditors", on: `table:${unity.ORDERS.name}`, privileges: ["SELECT"] },
    block: unity.grant(unity.ORDERS, "auditors", ["SELECT"]),
  }),
  "Data Lake with a client secret": (context) => lakeOf(context, "client_secret"),
  "Data Lake with an OIDC token": (context) => lakeOf(context, "oidc_token"),
  "Data Lake with a key": (context) => lakeOf(context, "storage_access_key"),
  "Lake Formation with an assumed role": (context) =>
    catalogOf(context, { assume_role: [{ role_arn }], secret_key: planted("key") }, [
      "secret_key",
      planted("key"),
    ]),
  "Lake Formation with a web identity": (context) =>
    catalogOf(
      context,
      { assume_role_with_web_identity: { role_arn, web_identity_token: WEB_IDENTITY_TOKEN } },
      ["token", WEB_IDENTITY_TOKEN],
    ),
} satisfies Record<string, (context: TestContext) => Promise<SecretStage>>;
