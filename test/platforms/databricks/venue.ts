import { randomUUID } from "node:crypto";
import { parse } from "lossless-json";
import type { TestContext } from "vitest";
import {
  type DatabricksOptions,
  type DatabricksSimulator,
  databricksLogins,
  startDatabricks,
} from "../../../src/sandbox/databricks/index.ts";
import { fieldOf, type Levels, USER } from "./support.ts";

/** A workspace as its admin handles it, in a folder of the scenario's own. Folders are known by id. */
export interface Venue {
  readonly host: string;
  /** A user who is no admin, and in none of the groups. */
  readonly operator: string;
  readonly token: string;
  readonly groups: readonly string[];
  /** The empty name is the scenario's folder. */
  makeFolder(name: string): Promise<string>;
  levels(id: string): Promise<Levels>;
  setLevels(id: string, levels: Levels): Promise<void>;
  addGroup?(name: string): void;
}

export async function simulated(
  context: TestContext,
  switches?: DatabricksOptions["switches"],
): Promise<Venue> {
  const server = await startDatabricks({ switches });
  context.onTestFinished(server.close);
  return venueOf(server);
}

export function venueOf({ url, handle }: DatabricksSimulator): Venue {
  const groups = ["support", "finance", "marketing"];
  for (const name of groups) handle.addPrincipal({ kind: "group", name });
  const at = (id: string) => ({ type: "directories", id }) as const;
  return {
    host: url,
    operator: USER,
    token: databricksLogins.user.secret,
    groups,
    makeFolder: async (name) =>
      handle.addObject({ type: "directories", name: `/Stage${name && `/${name}`}` }).id,
    levels: async (id) => handle.permissions(at(id)),
    setLevels: async (id, levels) => handle.setPermissions(at(id), levels),
    addGroup: (name) => handle.addPrincipal({ kind: "group", name }),
  };
}

/** Any workspace, over HTTP alone. docs/databricks.md lists the variables. */
export async function live(
  context: TestContext,
  env: Readonly<Record<string, string | undefined>>,
): Promise<Venue> {
  const setting = (name: string): string => {
    const value = env[`GRANTWISE_LIVE_DATABRICKS_${name}`];
    if (!value) throw new Error(`Set GRANTWISE_LIVE_DATABRICKS_${name}`);
    return value;
  };
  const [host, token] = [new URL(setting("HOST")).origin, setting("TOKEN")];
  const call = async (method: string, path: string, body?: object, as = setting("ADMIN_TOKEN")) => {
    const headers = { authorization: `Bearer ${as}`, "content-type": "application/json" };
    const reply = await fetch(`${host}/api/2.0/${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`${method} ${path}: ${text}`);
    return JSON.parse(JSON.stringify(parse(text, null, String)));
  };
  const root = `/grantwise-conformance-${randomUUID()}`;
  context.onTestFinished(() => call("POST", "workspace/delete", { path: root, recursive: true }));
  return {
    host,
    token,
    operator: (await call("GET", "preview/scim/v2/Me", undefined, token)).userName.toLowerCase(),
    groups: setting("GROUPS").split(","),
    async makeFolder(name) {
      const path = root + (name && `/${name}`);
      await call("POST", "workspace/mkdirs", { path });
      const { object_id: id } = await call("GET", `workspace/get-status?path=${path}`);
      await this.setLevels(id, {});
      return id;
    },
    async levels(id) {
      const levels: Record<string, string> = {};
      for (const entry of (await call("GET", `permissions/directories/${id}`)).access_control_list ?? []) {
        const name = entry.group_name ?? entry.user_name ?? entry.service_principal_name;
        for (const held of entry.all_permissions) if (!held.inherited) levels[name] = held.permission_level;
      }
      return levels;
    },
    async setLevels(id, levels) {
      const list = Object.entries(levels).map(([name, permission_level]) => ({
        [fieldOf(name)]: name,
        permission_level,
      }));
      await call("PUT", `permissions/directories/${id}`, { access_control_list: list });
    },
  };
}
