import tls from "node:tls";
import { beforeAll, onTestFinished } from "vitest";
import {
  type Adls,
  type AdlsOptions,
  objectId,
  SUBSCRIPTION_ID,
  startAdls,
  TENANT_ID,
} from "../../../src/sandbox/adls/index.ts";
import type { Values } from "../../../src/schema/value.ts";
import { type Block, type Options, stack } from "../../support/stack.ts";

export const [ETL, ANALYST, ANALYSTS, AUDITORS] = [
  objectId("etl"),
  objectId("analyst"),
  objectId("analysts"),
  objectId("auditors"),
];
export const BASE = "user::rwx,group::r-x,other::---";
/** The location of an empty filesystem. */
export const FS = "datalake/scratch";

/** By port. All have the same subject, so they cannot share one list of authorities. */
const trust = new Map<string, tls.SecureContext>();

/** Node 20 takes further authorities only when it starts, so this file's clients are handed them. */
export function trustSandboxes(): void {
  beforeAll(() => {
    const create = tls.createSecureContext;
    tls.createSecureContext = (options?: tls.ConnectionOptions) =>
      trust.get(String(options?.port)) ?? create(options);
    return () => void Object.assign(tls, { createSecureContext: create });
  });
}

export function accountId(name = "datalake") {
  return `/subscriptions/${SUBSCRIPTION_ID}/resourceGroups/data-platform/providers/Microsoft.Storage/storageAccounts/${name}`;
}

export function connecting(adls: Adls, login: string, azure: Values = {}): Options {
  const { clientId, clientSecret } = adls.tenant.principal(login);
  const settings = {
    tenant_id: TENANT_ID,
    subscription_id: SUBSCRIPTION_ID,
    client_id: clientId,
    client_secret: clientSecret,
    metadata_host: new URL(adls.url).host,
    storage_use_azuread: login !== "contributor",
    use_cli: false,
  };
  return {
    provider: { azure: { ...settings, ...azure } },
    env: { NODE_EXTRA_CA_CERTS: adls.env.NODE_EXTRA_CA_CERTS ?? "" },
  };
}

export function withKey(adls: Adls, azure: Values = {}): Options {
  const [key] = adls.tenant.account("datalake").keys;
  const settings = { storage_access_key: key, storage_endpoint: `${adls.url}/{account}`, ...azure };
  return { ...connecting(adls, "contributor"), provider: { azure: settings } };
}

export async function sandbox(options: AdlsOptions = {}, finished = onTestFinished) {
  const adls = await startAdls(options);
  const { port } = new URL(adls.url);
  trust.set(port, tls.createSecureContext({ ca: adls.certificate }));
  finished(async () => {
    trust.delete(port);
    await adls.close();
  });
  adls.lake.addFilesystem(FS);
  return adls;
}

/** A sandbox, and a stack that is logged in to it. */
export async function lakeAndStack(options: AdlsOptions = {}) {
  const adls = await sandbox(options);
  return { adls, lake: adls.lake, tf: stack(connecting(adls, options.login ?? "contributor")) };
}

export function aces(text: string): Values[] {
  return text
    .split(",")
    .filter(Boolean)
    .map((entry) => {
      const [permissions = "", id, type = "", scope = null] = entry.split(":").reverse();
      return { scope, type, id: id || null, permissions };
    });
}

function block(type: string, entries: string, values: Values): Block {
  return { type, values: { storage_account_id: accountId(), ace: aces(entries), ...values } };
}

export function filesystem(name: string, entries = "", values: Values = {}) {
  return block("azurerm_storage_data_lake_gen2_filesystem", entries, { name, ...values });
}

export function directory(path: string, entries = "", values: Values = {}) {
  return block("azurerm_storage_data_lake_gen2_path", entries, {
    filesystem_name: "scratch",
    path,
    resource: "directory",
    ...values,
  });
}

export function acl(path: string, entries: string, values: Values = {}) {
  return block("grantwise_adls_acl", entries, { filesystem_name: "scratch", path, ...values });
}

export function urlId(path: string) {
  return `https://datalake.dfs.core.windows.net/${path}`;
}

export async function requestsDuring(adls: Adls, work: () => Promise<unknown>) {
  const start = adls.requests.length;
  await work();
  return adls.requests.slice(start);
}

export function isWrite({ method }: { method: string }) {
  return ["PUT", "PATCH", "DELETE"].includes(method);
}
