import pMemoize from "p-memoize";
import type { DatabricksClient } from "../../connect/databricks/client.ts";
import { unlessRefused } from "../../connect/databricks/errors.ts";
import { getOrCreate } from "../../engine/collections.ts";
import { Fault } from "../../engine/fault.ts";
import type { Ref } from "../../engine/model.ts";
import { SHARED } from "./declaration.ts";
import { meansAbsent } from "./errors.ts";
import type { Operator, People } from "./guard.ts";
import { formatId, group, login, typeOf, type WorkspaceObject } from "./model.ts";
import type { Segment } from "./object-types.ts";

interface Status {
  readonly object_id: bigint | string;
  readonly object_type?: string;
}

interface ScimList {
  readonly Resources?: readonly { readonly groups?: readonly { readonly display?: string }[] }[];
}

/** What is asked of APIs other than the permissions one. */
export class Lookups implements People {
  readonly #client: DatabricksClient;
  readonly #operator: string | null;
  readonly #status = pMemoize((path: string) =>
    this.#client.get<Status>("/api/2.0/workspace/get-status", { path }),
  );
  readonly #groups = pMemoize((name: string) => this.#findGroups(name));
  readonly #creators = new Map<string, Promise<string | undefined>>();

  constructor(client: DatabricksClient, operator: string | null) {
    this.#client = client;
    this.#operator = operator;
  }

  /** Undefined if nothing is there yet. */
  async idAt(segment: Segment, path: string): Promise<string | undefined> {
    const status = await this.#status(path).catch((error: unknown) => {
      if (!meansAbsent(error)) throw error;
    });
    if (!status) return undefined;
    const { noun, tree } = typeOf({ segment });
    const { object_id: id, object_type: kind } = status;
    if (!kind || tree?.kinds.includes(kind)) return String(id);
    throw new Fault(
      `${path} is not a ${noun}`,
      `It is a ${kind.toLowerCase()}. Use the argument for that type.`,
      {
        at: ["subject"],
      },
    );
  }

  async sharedId(): Promise<string | undefined> {
    return (await unlessRefused(this.#status(SHARED)))?.object_id.toString();
  }

  /** True only if the object's own API says so of this very object. */
  isGone(object: WorkspaceObject): Promise<boolean> {
    const saysGone = (error: unknown): boolean =>
      meansAbsent(error) && error.reason.includes(` ${object.id} `);
    return this.#details(object).then(() => false, saysGone);
  }

  async creatorOf(object: WorkspaceObject): Promise<Ref | undefined> {
    const name = await getOrCreate(this.#creators, formatId(object), async () => {
      return (await unlessRefused(this.#details(object)))?.creator_user_name;
    });
    return name ? login(name) : undefined;
  }

  async operators(): Promise<Operator[]> {
    const { name, groups } = await this.#client.caller();
    const usesPassword = (await this.#client.authType()) === "basic";
    const caller = { login: login(name), groups: groups.map(group), isCaller: true, usesPassword };
    const other = this.#operator?.trim().toLowerCase();
    if (!other || other === name) return [caller];
    return [
      caller,
      { login: login(other), groups: await this.#groups(other), isCaller: false, usesPassword },
    ];
  }

  async #details(object: WorkspaceObject): Promise<{ readonly creator_user_name?: string } | undefined> {
    const [path, parameter] = typeOf(object).lookUp ?? [];
    return path && parameter ? this.#client.get(path, { [parameter]: object.id }) : undefined;
  }

  /** Only an admin is shown another identity's groups. */
  async #findGroups(name: string): Promise<Ref[]> {
    const [collection, field] = name.includes("@")
      ? ["Users", "userName"]
      : ["ServicePrincipals", "applicationId"];
    const query = { filter: `${field} eq ${JSON.stringify(name)}`, attributes: "groups" };
    const list = await unlessRefused(
      this.#client.get<ScimList>(`/api/2.0/preview/scim/v2/${collection}`, query),
    );
    return (list?.Resources?.[0]?.groups ?? []).flatMap(({ display }) => (display ? [group(display)] : []));
  }
}
