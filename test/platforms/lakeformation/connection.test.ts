import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, type TestContext, test, vi } from "vitest";
import {
  CONSUMER,
  lakeFormationLogins,
  PRODUCER,
  roleArn,
  WEB_IDENTITY_TOKEN,
} from "../../../src/sandbox/lakeformation/index.ts";
import { serve } from "../../../src/sandbox/serve.ts";
import type { Values } from "../../../src/schema/value.ts";
import { selfSignedCertificate } from "../../../src/support/certificate.ts";
import { httpProxy } from "../../connect/support/proxies.ts";
import { launch } from "../../support/command.ts";
import { converge, stack } from "../../support/stack.ts";
import { tempFolder } from "../../support/terraform.ts";
import { ANALYST, connecting, EVENTS, grant, type Rig, rig } from "./support.ts";

const ADMIN = lakeFormationLogins.admin.arn;
const CI = roleArn(CONSUMER, "ci");
const NO_KEYS = { access_key: null, secret_key: null };
const main = grant(["SELECT"], EVENTS);

/** Not loopback by its name, so proxies and the rule against plain http apply, and yet it is the simulator. */
const elsewhere = (url: string): string => url.replace("127.0.0.1", "0.0.0.0");

function writers({ lake }: Rig): unknown[] {
  return lake.calls.filter(({ operation }) => operation.includes("Grant")).map(({ caller }) => caller);
}

async function file(text: string): Promise<string> {
  const path = join(await tempFolder(), "file");
  await writeFile(path, text);
  return path;
}

test("a working shell needs no block, and the region may come from a profile", async (context) => {
  const world = await rig(context);
  const env = {
    ...world.lake.env,
    AWS_REGION: "",
    AWS_DEFAULT_REGION: "",
    AWS_CONFIG_FILE: await file("[default]\nregion = eu-west-1\n"),
  };
  const tf = stack({ env });
  await converge(tf, { main, other: grant(["SELECT"], { ...EVENTS, principal: CI, region: "us-west-2" }) });
  expect(await tf.state()).toMatchObject({ main: { region: "eu-west-1" }, other: { region: "us-west-2" } });
});

test("roles are assumed in a chain, once each", async (context) => {
  const world = await rig(context);
  const { lake, tf } = world;
  const hop = lake.console.addIdentity({
    account: PRODUCER,
    name: "hop",
    trusts: [CONSUMER],
    externalId: "lake",
  });
  const assume_role = [
    { role_arn: hop.arn, external_id: "lake", duration: "30m" },
    { role_arn: ADMIN, session_name: "deploy" },
  ];
  tf.reconfigure(connecting(lake, ANALYST, { assume_role }));
  await tf.plan({ main });
  expect(lake.calls.filter(({ service }) => service === "sts")).toMatchObject([
    { caller: ANALYST, input: { DurationSeconds: "1800" } },
    { caller: hop.arn, input: { RoleSessionName: "deploy" } },
  ]);
  await converge(tf, { main });
  expect(writers(world)).toEqual([ADMIN]);
});

test("a web identity logs in, and may go on to another role", async (context) => {
  const world = await rig(context);
  const web = { role_arn: CI, web_identity_token_file: await file(`${WEB_IDENTITY_TOKEN}\r\n`) };
  world.tf.reconfigure(
    connecting(world.lake, ANALYST, {
      ...NO_KEYS,
      assume_role_with_web_identity: web,
      assume_role: [{ role_arn: ADMIN }],
    }),
  );
  await converge(world.tf, { main });
  expect(writers(world)).toEqual([ADMIN]);
  expect(world.lake.calls.find(({ operation }) => operation === "AssumeRole")?.caller).toBe(CI);
});

test("a profile is read from the given files, and its role is assumed at the given endpoint", async (context) => {
  const world = await rig(context);
  const { lake, tf } = world;
  vi.stubEnv("AWS_CONFIG_FILE", "").stubEnv("AWS_SHARED_CREDENTIALS_FILE", "");
  const keys = `[base]\naws_access_key_id = ${lake.envFor(ANALYST).AWS_ACCESS_KEY_ID}\naws_secret_access_key = sandbox\n`;
  const files = {
    shared_credentials_files: [await file(keys)],
    shared_config_files: [await file(`[profile lake]\nsource_profile = base\nrole_arn = ${ADMIN}\n`)],
  };
  tf.reconfigure(connecting(lake, ANALYST, { ...NO_KEYS, ...files, profile: "lake" }));
  await converge(tf, { main });
  expect(writers(world)).toEqual([ADMIN]);
});

test.for(["credential_process", "a container's endpoint"])("keys come from %s", async (source, context) => {
  const world = await rig(context);
  const { AWS_ACCESS_KEY_ID: AccessKeyId, AWS_SECRET_ACCESS_KEY: SecretAccessKey } = world.lake.env;
  const Expiration = new Date(Date.now() + 3_600_000).toISOString();
  const keys = { Version: 1, AccessKeyId, SecretAccessKey, Token: "", Expiration };
  const agent = await serve({ fetch: () => Response.json(keys) });
  context.onTestFinished(() => agent.close());
  const process = `[default]\ncredential_process = cat ${await file(JSON.stringify(keys))}\n`;
  const way: Record<string, string> =
    source === "credential_process"
      ? { AWS_CONFIG_FILE: await file(process) }
      : { AWS_CONTAINER_CREDENTIALS_FULL_URI: agent.url };
  const env = {
    ...world.lake.env,
    AWS_ACCESS_KEY_ID: "",
    AWS_SECRET_ACCESS_KEY: "",
    AWS_CONTAINER_CREDENTIALS_RELATIVE_URI: "",
    ...way,
  };
  await converge(stack({ env }), { main });
  expect(writers(world)).toEqual([ADMIN]);
});

async function overTls(context: TestContext) {
  const tls = selfSignedCertificate(["0.0.0.0"]);
  const { lake } = await rig(context, { tls });
  const proxy = await httpProxy({ to: Number(new URL(lake.url).port) });
  const endpoints = [{ lakeformation: elsewhere(lake.url) }];
  const tryApply = (more: Values) =>
    stack(
      connecting(lake, ADMIN, {
        endpoints,
        max_retries: 1,
        https_proxy: proxy.address,
        no_proxy: "",
        ...more,
      }),
    ).tryApply({ main });
  return { proxy, tryApply, custom_ca_bundle: await file(tls.cert) };
}

test("the CA bundle is trusted through a proxy, and past it for no_proxy", async (context) => {
  const { proxy, tryApply, custom_ca_bundle } = await overTls(context);
  expect((await tryApply({ custom_ca_bundle, no_proxy: "0.0.0.0" })).errors).toEqual([]);
  expect(proxy.requests).toEqual([]);
  expect((await tryApply({ custom_ca_bundle })).errors).toEqual([]);
  expect(proxy.requests).not.toEqual([]);
});

test("an unknown certificate is refused, unless insecure", async (context) => {
  const { tryApply } = await overTls(context);
  expect((await tryApply({})).errors[0]?.detail).toMatch(/self.signed certificate.*custom_ca_bundle/);
  expect((await tryApply({ insecure: true })).errors).toEqual([]);
});

test.for<[(url: string) => Values, string]>([
  [() => ({ allowed_account_ids: [PRODUCER] }), `The AWS account ${CONSUMER} is not allowed`],
  [() => ({ forbidden_account_ids: [CONSUMER] }), "forbidden_account_ids"],
  [() => ({ access_key: "" }), "access_key is empty"],
  [() => ({ access_key: "AKIAUNKNOWN" }), "AWS refused the credentials"],
  [() => ({ assume_role: [{ role_arn: "" }] }), "role_arn is empty"],
  [() => ({ assume_role: [{ role_arn: roleArn(PRODUCER, "etl") }] }), "Cannot get AWS credentials"],
  [() => ({ assume_role: [{ role_arn: ADMIN, duration: "1m" }] }), "between 15m and 12h"],
  [() => ({ shared_config_files: ["missing"] }), "Cannot read shared_config_files"],
  [(url) => ({ endpoints: [{ lakeformation: elsewhere(url) }] }), "is not encrypted"],
])("a connection that cannot be right writes nothing: $1", async ([settings, text], context) => {
  const world = await rig(context);
  world.tf.reconfigure(connecting(world.lake, ADMIN, settings(world.lake.url)));
  expect((await world.tf.tryApply({ main })).output).toContain(text);
  expect(writers(world)).toEqual([]);
});

test("state from another account is an error, and no drift", async (context) => {
  const { lake, tf } = await rig(context);
  const block = grant(["CREATE_DATABASE"], { catalog_resource: true });
  await converge(tf, { block });
  tf.reconfigure(connecting(lake, lakeFormationLogins["producer-admin"].arn));
  expect(await tf.plan({ block })).toMatchObject({
    changes: {},
    errors: [{ summary: `This grant belongs to the AWS account ${CONSUMER}` }],
  });
});

test("a proxy's page in place of a listing is an error, and empties no state", async (context) => {
  const { lake, tf } = await rig(context);
  await converge(tf, { main });
  lake.mishaps.inject({ kind: "html", status: 200 }, { when: ({ url }) => url === "/ListPermissions" });
  expect(await tf.plan({ main })).toMatchObject({
    changes: {},
    errors: [{ summary: "Lake Formation did not answer" }],
  });
});

test("the two-account proof reports each listing, and leaves no grant", async (context) => {
  const { lake, stored } = await rig(context, { switches: { narrowerUnfiltered: false } });
  const args = [
    "--owner",
    PRODUCER,
    "--key",
    "domain",
    "--value",
    "sales",
    "--principal",
    ANALYST,
    "--wait",
    "0",
  ];
  const { code, output } = await launch(
    process.execPath,
    ["--import", "tsx", "scripts/prove-lakeformation.ts", ...args],
    { env: lake.env },
  ).finished;
  expect(output.trim().split("\n")).toEqual([
    "Principal and Resource: hidden",
    `ResourceType LF_TAG_POLICY_TABLE: shown, with CatalogId ${PRODUCER}`,
    `ResourceType LF_TAG_POLICY: shown, with CatalogId ${PRODUCER}`,
    "No filter: hidden",
    "Resource alone: hidden",
    expect.stringContaining("The owner as CatalogId: refused"),
    "The grant was revoked.",
  ]);
  expect([code, stored()]).toEqual([0, []]);
});
