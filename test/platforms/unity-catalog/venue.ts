import type { TestContext } from "vitest";
import {
  type DatabricksOptions,
  type DatabricksSimulator,
  databricksLogins,
  type SecurableRef,
  startDatabricks,
} from "../../../src/sandbox/databricks/index.ts";
import { FINANCE, LEDGER, ME, type Privileges } from "./support.ts";

/** A workspace with a catalog and a schema that the operator does not own, and an admin's hands on them. */
export interface Venue {
  readonly host: string;
  readonly requestsPerSecond: number;
  readonly operator: { readonly name: string; readonly token: string };
  readonly catalog: SecurableRef;
  readonly schema: SecurableRef;
  /** Two account groups that the operator is not in. */
  readonly groups: readonly [string, string];
  grants(on: SecurableRef): Promise<Privileges>;
  setGrant(on: SecurableRef, principal: string, privileges: readonly string[]): Promise<void>;
  mayAlter(on: SecurableRef): Promise<boolean>;
  addGroup?(name: string): void;
}

export async function simulatedVenue(context: TestContext, options: DatabricksOptions = {}): Promise<Venue> {
  const workspace = await startDatabricks(options);
  context.onTestFinished(workspace.close);
  return venueOf(workspace);
}

export function venueOf({ url, handle }: DatabricksSimulator): Venue {
  return {
    host: url,
    requestsPerSecond: 10_000,
    operator: { name: ME, token: databricksLogins.user.secret },
    catalog: FINANCE,
    schema: LEDGER,
    groups: ["analysts", "auditors"],
    grants: async (on) => handle.grants(on),
    setGrant: async (on, principal, privileges) => handle.setGrant(on, principal, privileges),
    mayAlter: async (on) => handle.mayAlter(ME, on),
    addGroup: (name) => handle.addPrincipal({ kind: "group", name }),
  };
}

type Environment = Readonly<Record<string, string | undefined>>;

/** Every grant on the schema and its catalog is overwritten. See docs/unity-catalog.md for the variables. */
export async function liveVenue(env: Environment): Promise<Venue> {
  const setting = (name: string): string => {
    const value = env[`GRANTWISE_LIVE_UNITY_${name}`];
    if (!value) throw new Error(`Set GRANTWISE_LIVE_UNITY_${name}`);
    return value;
  };
  const host = setting("HOST").replace(/\/$/, "");
  const [token, ownerToken, schema] = [setting("TOKEN"), setting("OWNER_TOKEN"), setting("SCHEMA")];
  const [group = "", other = ""] = setting("GROUPS").split(",");

  const call = (bearer: string, path: string, changes?: object[]): Promise<Response> =>
    fetch(`${host}/api/${path}`, {
      method: changes ? "PATCH" : "GET",
      headers: { authorization: `Bearer ${bearer}`, "content-type": "application/json" },
      body: changes && JSON.stringify({ changes }),
    });
  const ask = async <Body>(...request: Parameters<typeof call>): Promise<Body> => {
    const reply = await call(...request);
    if (!reply.ok) throw new Error(`${request[1]}: ${await reply.text()}`);
    return (await reply.json()) as Body;
  };
  const pathOf = ({ type, name }: SecurableRef): string => `2.1/unity-catalog/permissions/${type}/${name}`;
  const grants = async (on: SecurableRef): Promise<Privileges> => {
    type Listing = { privilege_assignments?: { principal: string; privileges: string[] }[] };
    const { privilege_assignments: rows = [] } = await ask<Listing>(ownerToken, pathOf(on));
    return Object.fromEntries(rows.map(({ principal, privileges }) => [principal, privileges]));
  };

  const { userName } = await ask<{ userName: string }>(token, "2.0/preview/scim/v2/Me");
  return {
    host,
    requestsPerSecond: 15,
    operator: { name: userName, token },
    catalog: { type: "catalog", name: schema.slice(0, schema.indexOf(".")) },
    schema: { type: "schema", name: schema },
    groups: [group, other],
    grants,
    async setGrant(on, principal, add) {
      const remove = ((await grants(on))[principal] ?? []).filter((held) => !add.includes(held));
      if (add.length + remove.length > 0) await ask(ownerToken, pathOf(on), [{ principal, add, remove }]);
    },
    mayAlter: async (on) => (await call(token, pathOf(on), [{ principal: other, remove: ["APPLY_TAG"] }])).ok,
  };
}
