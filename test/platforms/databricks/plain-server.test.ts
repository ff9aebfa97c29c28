/** Servers with little more than the calls that the vendor's provider makes, and none of the simulator's habits. */
import { describe, expect, onTestFinished, test } from "vitest";
import { serve } from "../../../src/sandbox/serve.ts";
import { converge, stack } from "../../support/stack.ts";
import { grant, MAIN } from "../unity-catalog/support.ts";
import { permissions, skipWaits, USER } from "./support.ts";

interface Sent {
  access_control_list: { permission_level: string }[];
  changes: { principal: string; add?: string[]; remove?: string[] }[];
}
type Routes = Record<string, (body: Sent) => object>;

const refusal = (status: number, error_code: string, message: string) =>
  Response.json({ error_code, message }, { status });
const ME: Routes = { "GET /api/2.0/preview/scim/v2/Me": () => ({ userName: USER }) };

async function serving(routes: Routes, settings: object = {}) {
  const server = await serve({
    async fetch(request) {
      const route = routes[`${request.method} ${new URL(request.url).pathname}`];
      const body = JSON.parse((await request.text()) || "{}");
      const reply = route?.(body) ?? refusal(404, "NOT_FOUND", `Not found: ${request.url}`);
      return reply instanceof Response ? reply : Response.json(reply);
    },
  });
  onTestFinished(server.close);
  const databricks = { host: server.url, auth_type: "pat", token: "example", ...settings };
  return { tf: stack({ provider: { databricks } }), requests: server.requests };
}

describe("workspace permissions", () => {
  const PATH = "/api/2.0/permissions/clusters/c1";
  const creator = { user_name: USER, permission_level: "CAN_MANAGE" };
  const team = { group_name: "team", permission_level: "CAN_RESTART" };
  const main = (more = {}) => permissions({ cluster_id: "c1", ...more }, { team: "CAN_RESTART" });

  async function cluster(reply?: (sent: object) => object) {
    const held: { list: Sent["access_control_list"] } = { list: [creator] };
    const listing = () => ({
      access_control_list: held.list.map(({ permission_level, ...name }) => ({
        ...name,
        all_permissions: [{ permission_level }],
      })),
    });
    const routes: Routes = {
      ...ME,
      [`GET ${PATH}`]: listing,
      [`PUT ${PATH}`](body) {
        held.list = body.access_control_list;
        return reply?.(body) ?? listing();
      },
    };
    return { ...(await serving(routes)), held, routes };
  }

  test.each([
    ["the list", undefined],
    ["nothing", () => ({})],
    ["only the id", () => ({ object_id: "/clusters/c1" })],
    ["what was sent", (sent: object) => sent],
  ])("the caller keeps its cluster where a write is answered with %s", async (_, reply) => {
    const { tf, held } = await cluster(reply);
    await converge(tf, { main: main() });
    expect(held.list).toEqual([creator, team]);
    await converge(tf, {});
    expect(held.list).toEqual([creator]);
  });

  test("an entry is added where there is no PATCH", async () => {
    const { tf, held } = await cluster();
    await converge(tf, { main: main({ authoritative: false }) });
    expect(held.list).toEqual([creator, team]);
  });

  test("a denial is not taken for a deletion because the object's own call is missing", async () => {
    const { tf, routes } = await cluster();
    await converge(tf, { main: main() });
    routes[`GET ${PATH}`] = () => refusal(403, "PERMISSION_DENIED", "Denied");
    expect((await tf.tryApply({})).output).toContain("Cannot read the permissions of cluster c1");
  });

  test.each(["Group team does not exist", "Principal 'team' not found."])(
    "%j is not taken for a missing object",
    async (message) => {
      const { tf, routes } = await cluster();
      routes[`PUT ${PATH}`] = () => refusal(404, "RESOURCE_DOES_NOT_EXIST", message);
      skipWaits();
      expect((await tf.tryApply({ main: main() })).errors).toMatchObject([
        { summary: 'Group "team" does not exist' },
      ]);
    },
  );

  test("an owner who is listed as a manager too is no drift", async () => {
    const all_permissions = ["IS_OWNER", "CAN_MANAGE"].map((permission_level) => ({ permission_level }));
    const acl = { access_control_list: [{ user_name: USER, all_permissions }] };
    const { tf } = await serving({ ...ME, "GET /api/2.0/permissions/jobs/1": () => acl });
    await converge(tf, { main: permissions({ job_id: "1" }, { [USER]: "IS_OWNER" }) });
  });
});

describe("Unity Catalog", () => {
  const PATH = "/api/2.1/unity-catalog/permissions/catalog/main";
  const blocks = { main: grant(MAIN, "account users", ["ALL PRIVILEGES"]) };

  async function catalog(more: Routes = {}, { settings = {}, replyLags = false } = {}) {
    const held = new Map<string, string[]>();
    const listing = () => ({
      privilege_assignments: [...held].map(([principal, privileges]) => ({ principal, privileges })),
    });
    const routes: Routes = {
      ...more,
      [`GET ${PATH}`]: listing,
      [`PATCH ${PATH}`]({ changes }) {
        const before = listing();
        for (const { principal, add = [], remove = [] } of changes) {
          const left = [...(held.get(principal) ?? []), ...add].filter((name) => !remove.includes(name));
          if (left.length > 0) held.set(principal, left);
          else held.delete(principal);
        }
        return replyLags ? before : listing();
      },
    };
    return { ...(await serving(routes, settings)), held };
  }

  test.each([false, true])("the two calls for grants are enough (the reply lags: %s)", async (replyLags) => {
    const { tf, held } = await catalog({}, { replyLags });
    held.set("analysts", ["BROWSE"]);
    expect((await converge(tf, blocks)).output).toBe("");
    expect(held.get("account users")).toEqual(["ALL_PRIVILEGES"]);
    await converge(tf, {});
    expect([...held.keys()]).toEqual(["analysts"]);
  });

  test("where the caller is not told who it is, what a manager may need goes only once it is named", async () => {
    for (const operator of [null, USER]) {
      const { tf, held } = await catalog({}, { settings: { operator } });
      held.set(USER, ["MANAGE"]);
      await converge(tf, blocks);
      expect((await tf.tryApply({})).output).toContain(operator ? "Access is kept" : "does not say who");
      expect(held.get(operator ?? "account users")).toContain(operator ? "USE_CATALOG" : "ALL_PRIVILEGES");
    }
  });

  test("a revoke by hand is drift where nothing says who administers the metastore", async () => {
    const owned = { "GET /api/2.1/unity-catalog/catalogs/main": () => ({ owner: "somebody@example.com" }) };
    const { tf, held } = await catalog({ ...ME, ...owned });
    await converge(tf, blocks);
    held.clear();
    skipWaits();
    expect(await tf.plan(blocks)).toMatchObject({ changes: { main: "update" }, output: "" });
  });
});
