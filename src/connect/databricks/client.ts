import { isInteger, parse, stringify } from "lossless-json";
import pMemoize from "p-memoize";
import { Fault } from "../../engine/fault.ts";
import { type Config, resolveConfig } from "./config.ts";
import { ApiError, gistOf, isRefusal, notAWorkspace, refusesLogin, unlessRefused } from "./errors.ts";
import { Login } from "./login/login.ts";
import type { Credential } from "./login/method.ts";
import { Pacer } from "./pacer.ts";
import type { DatabricksSettings } from "./settings.ts";
import { type Reply, type Request, Transport } from "./transport.ts";

export type Query = Readonly<Record<string, string | number | boolean | undefined>>;

/** Who is logged in, and where. */
export interface Caller {
  /** An e-mail address or an application id, in lower case. */
  readonly name: string;
  /** A listed group is proof of membership. Nested and account-only groups may be missing. */
  readonly groups: readonly string[];
  /** Of the workspace, which says nothing about the metastore. */
  readonly isAdmin: boolean;
  readonly workspaceId: string | undefined;
}

interface Me {
  readonly userName?: string;
  readonly groups?: readonly { readonly display?: string }[];
}

const clients = new WeakMap<DatabricksSettings, Promise<DatabricksClient>>();

/** One client for each settings object, so that platforms share a login, a rate limit and the caller. */
export function databricksClient(
  settings: DatabricksSettings,
  signal: AbortSignal,
): Promise<DatabricksClient> {
  const client =
    clients.get(settings) ?? resolveConfig(settings).then((config) => new DatabricksClient(config, signal));
  clients.set(settings, client);
  return client;
}

/**
 * A workspace's REST API. Paths are sent as given, so encode each name in them. Ids are 64-bit numbers, so
 * every integer in a reply is a bigint, and a body may hold them. A refusal is thrown as an `ApiError`.
 */
export class DatabricksClient {
  readonly #config: Config;
  readonly #transport: Transport;
  readonly #pacer: Pacer;
  readonly #login: Login;
  readonly #caller = pMemoize(() => this.#findCaller());

  constructor(config: Config, signal: AbortSignal) {
    const patience = config.retry_timeout_seconds || 600;
    this.#config = config;
    this.#transport = new Transport({
      timeoutSeconds: config.http_timeout_seconds || 65,
      verify: !config.skip_verify,
      signal,
    });
    this.#pacer = new Pacer({
      perSecond: config.rate_limit || undefined,
      patienceSeconds: patience < 0 ? Number.POSITIVE_INFINITY : patience,
      signal,
    });
    this.#login = new Login({ config, signal, send: (request) => this.#sendPaced(request) });
  }

  get host(): string {
    return this.#config.host;
  }

  async get<Body>(path: string, query: Query = {}): Promise<Body> {
    return this.#parse(await this.#send("GET", path, query));
  }

  async write<Body>(method: "PUT" | "PATCH", path: string, body: object): Promise<Body> {
    return this.#parse(await this.#send(method, path, {}, stringify(body)));
  }

  /** Asked once. */
  async caller(): Promise<Caller> {
    const caller = await this.#caller();
    if (!(caller instanceof ApiError)) return caller;
    throw new Fault(
      "Databricks does not say who is logged in",
      `${caller.detail}\nIf the token is limited by scopes, it needs one that covers /api/2.0/preview/scim/v2/Me.`,
      { cause: caller },
    );
  }

  /** The way of logging in that was chosen, as a value of `auth_type`. */
  authType(): Promise<string> {
    return this.#login.type();
  }

  async realm(): Promise<string | undefined> {
    const workspaceId = await this.#workspaceId();
    return workspaceId && `workspace ${workspaceId}`;
  }

  /** Ids and names mean other things in another workspace, so what was recorded there is refused here. */
  async requireWorkspace(expected: string | null | undefined): Promise<void> {
    if (!expected) return;
    const workspaceId = (await this.#workspaceId()) ?? expected;
    if (workspaceId === expected) return;
    throw new Fault(
      "This belongs to another workspace",
      `It is for workspace ${expected}, and ${this.#config.host} is workspace ${workspaceId}. ` +
        "Connect to the right one. To move it on purpose, remove it from the state first.",
      { at: ["provider_config"] },
    );
  }

  async #workspaceId(): Promise<string | undefined> {
    return (await unlessRefused(this.caller()))?.workspaceId ?? this.#config.workspace_id ?? undefined;
  }

  /** A refusal is an answer too, and is not asked for again. */
  async #findCaller(): Promise<Caller | ApiError> {
    // Entitlements are slow to work out in a large workspace.
    const query = { excludedAttributes: "entitlements" };
    const reply = await this.#send("GET", "/api/2.0/preview/scim/v2/Me", query).catch((error: unknown) => {
      if (error instanceof ApiError && isRefusal(error)) return error;
      throw error;
    });
    if (reply instanceof ApiError) return reply;
    const me = this.#parse<Me>(reply);
    if (!me.userName) throw notAWorkspace(this.#config.host, "It did not say who is logged in.");
    const groups = (me.groups ?? []).flatMap(({ display }) => display ?? []);
    return {
      name: me.userName.toLowerCase(),
      groups,
      isAdmin: groups.includes("admins"),
      workspaceId: reply.headers["x-databricks-org-id"]?.toString(),
    };
  }

  async #send(method: Request["method"], path: string, query: Query, body?: string): Promise<Reply> {
    const { host, workspace_id } = this.#config;
    const url = new URL(host + path);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const headers = {
      ...(workspace_id && { "x-databricks-workspace-id": workspace_id }),
      ...(body && { "content-type": "application/json" }),
    };
    const reply = await this.#sendLoggedIn({ method, url, headers, body });
    if (reply.status >= 400) throw new ApiError(`${method} ${path}`, reply);
    if (reply.status >= 300) throw notAWorkspace(host, "It redirects to a sign-in page.");
    return reply;
  }

  async #sendLoggedIn(request: Request): Promise<Reply> {
    const sendWith = ({ headers }: Credential): Promise<Reply> =>
      this.#sendPaced({ ...request, headers: { ...request.headers, ...headers } });
    const credential = await this.#login.credential();
    let reply = await sendWith(credential);
    const renewed = refusesLogin(reply) && (await this.#login.replace(credential));
    if (renewed) reply = await sendWith(renewed);
    if (!refusesLogin(reply)) return reply;
    throw new Fault(
      `${this.#config.host} refused the ${await this.authType()} login`,
      `${new ApiError("the login", reply).detail}\nCheck that the credentials are for this workspace, and have not expired.`,
    );
  }

  #sendPaced(request: Request): Promise<Reply> {
    return this.#pacer.run(request, () => this.#transport.send(request));
  }

  #parse<Body>({ text }: Reply): Body {
    try {
      const body = parse(text || "{}", null, (digits) => (isInteger(digits) ? BigInt : Number)(digits));
      if (typeof body === "object" && body !== null) return body as Body;
    } catch {
      // Said below, with what came instead.
    }
    throw notAWorkspace(this.#config.host, `It answered with "${gistOf(text)}" where JSON was expected.`);
  }
}
