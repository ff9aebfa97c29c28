/** The calls on one path or filesystem. All go to the dfs host, which may be the only one with a private endpoint. */
import type { HttpMethods } from "@azure/core-rest-pipeline";
import { type AzureReply, jsonOf, sendToAzure } from "../../../connect/azure/http.ts";
import { type Fault, messageOf } from "../../../engine/fault.ts";
import type { Protection } from "../access.ts";
import { parseAcl } from "../acl/entries.ts";
import type { PathKind } from "../acl/rules.ts";
import { ACCOUNT_KEY_SCOPE, canonicalId, formatProperties, parseProperties } from "../declaration.ts";
import { nameOf } from "../describe.ts";
import { codeOf, type Purpose, storageFault, unintelligible } from "../errors.ts";
import type { Location } from "../location.ts";
import { pathRef } from "../model.ts";
import type { Account } from "./accounts.ts";

const VERSION = "2023-11-03";
/** The most that the service lists in one page. */
export const LIST_PAGE = 5000;

/** The code for an account without a hierarchical namespace is not documented, so a filesystem's word goes first. */
const FLAT_CODE = /HierarchicalNamespace|UnsupportedAccountFeatures/;

export interface Call {
  readonly method: HttpMethods;
  readonly query: Readonly<Record<string, string | undefined>>;
  readonly headers?: Readonly<Record<string, string | undefined>>;
  readonly purpose: Purpose;
  /** The error statuses that the caller deals with. */
  readonly expecting?: readonly number[];
}

export interface FilesystemInfo {
  readonly hierarchical: boolean;
  readonly properties: string;
  readonly encryptionScope: string;
}

export interface Listed {
  readonly path: string;
  readonly kind: PathKind;
  /** As in `rwxr-x---+`. */
  readonly permissions?: string;
}

interface Listing {
  readonly paths: readonly {
    readonly name: string;
    readonly isDirectory?: string | boolean;
    readonly permissions?: string;
  }[];
  readonly filesystems: readonly { readonly name: string }[];
}

export class Dfs {
  readonly account: Account;
  readonly at: Location;
  readonly name: string;
  readonly signal: AbortSignal;

  constructor(account: Account, at: Location, signal: AbortSignal) {
    this.account = account;
    this.at = at;
    this.name = nameOf(pathRef(at));
    this.signal = signal;
  }

  /** Another path of the same filesystem. */
  on(path: string): Dfs {
    return new Dfs(this.account, { ...this.at, path }, this.signal);
  }

  async send({ method, query, headers, purpose, expecting = [] }: Call): Promise<AzureReply> {
    const { endpoint, signer } = this.account;
    const { filesystem, path } = this.at;
    // Without a slash after it, the name means the filesystem and not its root.
    const rest =
      query.resource === "filesystem" || query.resource === "account"
        ? ""
        : `/${path.split("/").map(encodeURIComponent).join("/")}`;
    // The signer decodes as a URI does, so a space must not become a plus.
    const search = Object.entries(query).flatMap(([name, value]) =>
      value ? `${name}=${encodeURIComponent(value)}` : [],
    );
    const url = `${endpoint}/${filesystem}${rest}?${search.join("&")}`;
    const reply = await sendToAzure({
      method,
      url,
      headers: { "x-ms-version": VERSION, ...headers },
      signer,
      signal: this.signal,
    });
    // A proxy's 404 must not pass for absence, nor its login page for success.
    if (reply.headers.get("content-type")?.startsWith("text/html")) {
      throw unintelligible(this.name, `It is a web page, with the status ${reply.status}`);
    }
    if (reply.status < 300 || expecting.includes(reply.status)) return reply;
    throw this.fault(reply, purpose);
  }

  fault(reply: AzureReply, purpose: Purpose): Fault {
    const { caller } = this.account;
    return storageFault(reply, purpose, this.name, caller?.id ? `The login ${caller.id}` : "The login");
  }

  /** Repeats a call until it brings no continuation token. */
  async *pages(call: Call): AsyncGenerator<AzureReply> {
    let continuation: string | undefined;
    do {
      const reply = await this.send({ ...call, query: { ...call.query, continuation } });
      yield reply;
      continuation = reply.headers.get("x-ms-continuation");
    } while (continuation);
  }

  async filesystem(): Promise<FilesystemInfo | undefined> {
    const { status, headers } = await this.#headFilesystem(404);
    if (status === 404) return undefined;
    return {
      hierarchical: headers.get("x-ms-namespace-enabled")?.toLowerCase() !== "false",
      properties: formatProperties(parseProperties(headers.get("x-ms-properties") ?? "")),
      encryptionScope: headers.get("x-ms-default-encryption-scope") || ACCOUNT_KEY_SCOPE,
    };
  }

  /** No ACL allows a call on the filesystem itself, so one that is answered shows a data role. */
  async hasDataRole(): Promise<boolean> {
    return (await this.#headFilesystem(403)).status !== 403;
  }

  async accessControl(): Promise<Protection | "no path" | "no filesystem" | "flat"> {
    if (this.account.hierarchical === false) return "flat";
    const reply = await this.send({
      method: "HEAD",
      query: { action: "getAccessControl" },
      purpose: "read",
      expecting: [400, 404, 409],
    });
    const { status, headers } = reply;
    if (status === 404)
      return this.at.path === "" || /^(Filesystem|Container)/.test(codeOf(reply))
        ? "no filesystem"
        : "no path";
    if (status >= 400) {
      const info = await this.filesystem();
      if (!info) return FLAT_CODE.test(codeOf(reply)) ? "flat" : "no filesystem";
      if (!info.hierarchical) return "flat";
      throw this.fault(reply, "read");
    }
    try {
      const acl = parseAcl(headers.get("x-ms-acl") ?? "");
      if (!("user:" in acl)) throw new SyntaxError("It has no ACL");
      return {
        acl,
        owner: canonicalId(headers.get("x-ms-owner") ?? ""),
        group: canonicalId(headers.get("x-ms-group") ?? ""),
      };
    } catch (error) {
      throw unintelligible(this.name, messageOf(error));
    }
  }

  async kind(): Promise<PathKind> {
    if (this.at.path === "") return "directory";
    const { headers } = await this.send({ method: "HEAD", query: { action: "getStatus" }, purpose: "read" });
    return headers.get("x-ms-resource-type") === "file" ? "file" : "directory";
  }

  /** Everything below, a page at a time. */
  async *descendants(pageSize: number): AsyncGenerator<Listed> {
    for await (const reply of this.#listing(true, pageSize, [])) yield* this.#pathsIn(reply);
  }

  /** What is right below, until there are `enough`. A refusal by the directory's ACL is returned. */
  async children(enough: number): Promise<Listed[] | Fault> {
    const children: Listed[] = [];
    for await (const reply of this.#listing(false, Math.min(enough, LIST_PAGE), [403, 404])) {
      if (codeOf(reply) === "AuthorizationPermissionMismatch") return this.fault(reply, "list");
      if (reply.status === 403) throw this.fault(reply, "list");
      if (reply.status === 404) break;
      // A file is listed as its own content.
      if (children.push(...this.#pathsIn(reply).filter(({ path }) => path !== this.at.path)) >= enough) break;
    }
    return children;
  }

  /** The names of all in the account. The location must have no filesystem. */
  async filesystems(): Promise<string[]> {
    const names: string[] = [];
    for await (const reply of this.pages({
      method: "GET",
      query: { resource: "account" },
      purpose: "listAccount",
    })) {
      const { filesystems } = jsonOf<Listing>(reply) ?? {};
      if (!filesystems) throw unintelligible(this.name, "It lists no filesystems");
      names.push(...filesystems.map(({ name }) => name));
    }
    return names;
  }

  #listing(recursive: boolean, pageSize: number, expecting: readonly number[]): AsyncGenerator<AzureReply> {
    const query = {
      resource: "filesystem",
      recursive: String(recursive),
      directory: this.at.path,
      maxResults: String(pageSize),
    };
    return this.pages({ method: "GET", query, purpose: "list", expecting });
  }

  #pathsIn(reply: AzureReply): Listed[] {
    const { paths } = jsonOf<Listing>(reply) ?? {};
    if (!paths) throw unintelligible(this.name, "It lists no paths");
    return paths.map(({ name, isDirectory, permissions }) => ({
      path: name,
      kind: String(isDirectory) === "true" ? "directory" : "file",
      permissions,
    }));
  }

  #headFilesystem(expected: number): Promise<AzureReply> {
    return this.send({
      method: "HEAD",
      query: { resource: "filesystem" },
      purpose: "readFilesystem",
      expecting: [expected],
    });
  }
}
