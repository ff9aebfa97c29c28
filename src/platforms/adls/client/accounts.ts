/** Finds a storage account's endpoint and the way to sign for it, once for each account. */

import type { PipelinePolicy } from "@azure/core-rest-pipeline";
import { type AzureReply, checkedUrl, jsonOf, sendToAzure } from "../../../connect/azure/http.ts";
import { pagesOf } from "../../../connect/pages.ts";
import { Fault } from "../../../engine/fault.ts";
import type { Identity } from "../access.ts";
import { answerOf, codeOf } from "../errors.ts";
import type { AdlsSettings } from "../settings.ts";
import { Login, STORAGE_SCOPE } from "./login.ts";
import { Memo } from "./memo.ts";

const ARM_VERSION = "api-version=2023-05-01";
const GONE = ["ResourceNotFound", "ResourceGroupNotFound", "StorageAccountNotFound"];

export interface Account {
  readonly id: string | undefined;
  /** Where requests go, with no slash at the end. */
  readonly endpoint: string;
  /** What ids begin with, wherever requests go. */
  readonly origin: string;
  /** Undefined where Resource Manager was not asked, or would not say. */
  readonly hierarchical: boolean | undefined;
  readonly signer: PipelinePolicy;
  /** Undefined for a key, which is super-user. */
  readonly caller: Identity | undefined;
}

interface Described {
  readonly id: string;
  readonly name: string;
  readonly properties?: {
    readonly isHnsEnabled?: boolean;
    readonly primaryEndpoints?: { readonly dfs?: string };
  };
}

interface Page<T> {
  readonly value?: readonly T[];
  readonly nextLink?: string;
}

export class Accounts {
  readonly #settings: AdlsSettings;
  readonly #signal: AbortSignal;
  readonly #login: Login;
  readonly #opened = new Memo<Account>();
  readonly #keys = new Memo<string>();

  constructor(settings: AdlsSettings, signal: AbortSignal) {
    this.#settings = settings;
    this.#signal = signal;
    this.#login = new Login(settings, signal);
  }

  /** Throws a `missing-object` Fault if Resource Manager has no such account. */
  open(name: string, id: string | undefined): Promise<Account> {
    return this.#opened.get(id?.toLowerCase() ?? name, () => this.#open(name, id));
  }

  /** Where every account is reached, and as whom. There is no caller with a key. */
  async connection(): Promise<{ readonly host: string; readonly caller: Identity | undefined }> {
    const { storage_endpoint: template, storage_use_azuread: byToken } = this.#settings;
    const suffix = async (): Promise<string> => `dfs.${(await this.#login.endpoints()).storageSuffix}`;
    return {
      host: template
        ? checkedUrl(template.trim().replaceAll("{account}", "account"), "storage_endpoint").host
        : await suffix(),
      caller: byToken ? await this.#login.caller() : undefined,
    };
  }

  async #open(name: string, givenId: string | undefined): Promise<Account> {
    const {
      storage_access_key: key,
      storage_endpoint: template,
      storage_use_azuread: byToken,
    } = this.#settings;
    const chosen =
      template && checkedUrl(template.trim().replaceAll("{account}", name), "storage_endpoint").href;
    // A state backend often has its own key in ARM_ACCESS_KEY, so asking for a token wins.
    const givenKey = byToken ? null : key;
    const isSelfSufficient = givenKey || (byToken && chosen && givenId);
    const described = isSelfSufficient
      ? undefined
      : await (givenId ? this.#describe(name, givenId) : this.#search(name));
    const id = givenId ?? described?.id;
    const usual = `https://${name}.dfs.${(await this.#login.endpoints()).storageSuffix}`;
    const listed = described?.properties?.primaryEndpoints?.dfs;
    const endpoint = (chosen || checkedUrl(listed ?? usual, `The dfs endpoint of ${name}`).href).replace(
      /\/+$/,
      "",
    );
    return {
      id,
      endpoint,
      origin: listed?.startsWith(`https://${name}.`) ? new URL(listed).origin : usual,
      // Resource Manager leaves out a setting that was never made.
      hierarchical: described?.properties && described.properties.isHnsEnabled === true,
      signer: byToken
        ? this.#login.bearer(STORAGE_SCOPE)
        : await keySigner(
            name,
            givenKey ?? (await this.#keys.get(name, () => this.#listKey(name, described?.id ?? id))),
          ),
      caller: byToken ? await this.#login.caller() : undefined,
    };
  }

  /** A login may have data rights, or the right to list keys, and none to read the account. */
  async #describe(name: string, id: string): Promise<Partial<Described> | undefined> {
    const reply = await this.#ask("GET", `${id}?${ARM_VERSION}`);
    if (reply.status === 200) return jsonOf<Described>(reply);
    if (reply.status === 403) return undefined;
    // azurerm finds an account by its name, so a state may name a resource group that it has left.
    const listed = reply.status === 401 ? undefined : await this.#within(id.split("/")[2] ?? "", name);
    if (listed) return listed;
    if (reply.status === 404 && GONE.includes(codeOf(reply))) {
      throw new Fault(
        `The storage account ${name} does not exist`,
        `${answerOf(reply)} Check storage_account_id.`,
        {
          kind: "missing-object",
          at: ["storage_account_id"],
        },
      );
    }
    if (reply.status === 404) return undefined;
    throw new Fault(`Cannot read the storage account ${name}`, answerOf(reply));
  }

  /** An import id names the account alone. The provider's subscription is searched, or else all that can be seen. */
  async #search(name: string): Promise<Described | undefined> {
    const own = this.#settings.subscription_id;
    let found = own ? await this.#within(own, name) : undefined;
    const others = found
      ? []
      : await this.#list<{ subscriptionId: string }>("/subscriptions?api-version=2022-12-01");
    for (const { subscriptionId } of others)
      if (subscriptionId !== own) found ??= await this.#within(subscriptionId, name);
    return found;
  }

  async #within(subscription: string, name: string): Promise<Described | undefined> {
    const path = `/subscriptions/${encodeURIComponent(subscription)}/providers/Microsoft.Storage/storageAccounts?${ARM_VERSION}`;
    return (await this.#list<Described>(path)).find((account) => account.name === name);
  }

  /** What may not be listed is not found. */
  async #list<T>(path: string): Promise<T[]> {
    const fetch = async (next: string = path): Promise<Page<T>> => {
      const reply = await this.#ask("GET", next);
      if (reply.status >= 429) throw new Fault("Cannot list storage accounts", answerOf(reply));
      return jsonOf<Page<T>>(reply) ?? {};
    };
    // Only the path is followed, so the token goes to no other host.
    const pages = pagesOf(path, fetch, ({ nextLink }) => nextLink?.replace(/^https?:\/\/[^/]+/, ""));
    const items: T[] = [];
    for await (const { value = [] } of pages) items.push(...value);
    return items;
  }

  async #listKey(name: string, id: string | undefined): Promise<string> {
    if (!id) {
      throw new Fault(
        `The storage account ${name} was not found`,
        "Set subscription_id to its subscription, and give the login the role Reader on it.",
      );
    }
    const reply = await this.#ask("POST", `${id}/listKeys?${ARM_VERSION}`);
    const { keys = [] } = jsonOf<{ keys: { value: string; permissions?: string }[] }>(reply) ?? {};
    const key = keys.find(({ permissions = "full" }) => permissions.toLowerCase() === "full");
    if (key) return key.value;
    throw new Fault(
      `Cannot get a key of the storage account ${name}`,
      `${answerOf(reply)} Give the login the role Contributor or Storage Account Key Operator Service Role on it, ` +
        "or set storage_use_azuread = true to use a data role.",
      { at: ["storage_account_id"] },
    );
  }

  async #ask(method: "GET" | "POST", path: string): Promise<AzureReply> {
    const { resourceManager } = await this.#login.endpoints();
    const signer = this.#login.bearer(`${resourceManager}/.default`);
    return sendToAzure({
      method,
      url: `${resourceManager}/${path.replace(/^\//, "")}`,
      signer,
      signal: this.#signal,
    });
  }
}

async function keySigner(accountName: string, key: string): Promise<PipelinePolicy> {
  const { storageSharedKeyCredentialPolicy } = await import("@azure/storage-common");
  return storageSharedKeyCredentialPolicy({ accountName, accountKey: Buffer.from(key, "base64") });
}
