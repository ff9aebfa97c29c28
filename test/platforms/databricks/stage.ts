import type { TestContext } from "vitest";
import { serve } from "../../../src/sandbox/serve.ts";
import type { Grant, Held, Stage } from "../../conformance/stage.ts";
import { permissions } from "./support.ts";
import type { Venue } from "./venue.ts";

const GRANTS = ["first", "second", "third"] as const;

/** The grants are three groups' CAN_READ on a folder, which the operator manages through the folder above. */
export async function databricksStage(context: TestContext, venue: Venue): Promise<Stage> {
  const { operator, token } = venue;
  const parent = await venue.makeFolder("");
  const [main, other] = [await venue.makeFolder("main"), await venue.makeFolder("other")];
  const allow = () => venue.setLevels(parent, { [operator]: "CAN_MANAGE" });
  await allow();

  const groupOf = (held: Held): string => venue.groups[held === "outside" ? 0 : GRANTS.indexOf(held)] ?? "";
  const folderOf = (held: Held): string => (held === "outside" ? other : main);
  const held = async (): Promise<Held[]> => {
    const levels = { [main]: await venue.levels(main), [other]: await venue.levels(other) };
    return [...GRANTS, "outside" as const].filter((each) => levels[folderOf(each)]?.[groupOf(each)]);
  };
  const edit = async (each: Held, level?: string): Promise<void> => {
    const { [groupOf(each)]: _, ...rest } = await venue.levels(folderOf(each));
    await venue.setLevels(folderOf(each), level ? { ...rest, [groupOf(each)]: level } : rest);
  };
  const block = (grants: readonly Grant[], level = "CAN_READ") =>
    permissions({ directory_id: main }, Object.fromEntries(grants.map((each) => [groupOf(each), level])));

  // The provider goes through a relay, which sees each write and can lose a reply.
  const states: Held[][] = [];
  const relay = await serve({
    async fetch(request) {
      const { pathname, search } = new URL(request.url);
      const { method } = request;
      const headers = {
        authorization: request.headers.get("authorization") ?? "",
        "content-type": "application/json",
      };
      const reply = await fetch(venue.host + pathname + search, {
        method,
        headers,
        body: (await request.text()) || null,
      });
      if (method !== "GET" && reply.ok) states.push(await held());
      const passed = [...reply.headers].filter(([name]) => /^(retry-after|x-databricks-org-id)$/.test(name));
      return new Response(await reply.text(), { status: reply.status, headers: passed });
    },
  });
  context.onTestFinished(relay.close);
  const options = { provider: { databricks: { host: relay.url, auth_type: "pat", token } } };

  return {
    options,
    overwrites: true,
    grantsArgument: "directory_id",
    importId: `/directories/${main}`,
    block,
    respelt: (grants) => block(grants, "can read"),
    label: groupOf,

    held,
    grantByHand: (each) => edit(each, "CAN_READ"),
    revokeByHand: (each) => edit(each),
    async watch(work) {
      const start = states.length;
      await work();
      return { states: states.slice(start) };
    },

    denyReads: () => venue.setLevels(parent, {}).then(() => allow),
    async loseNextReply() {
      relay.mishaps.inject({ kind: "lost-reply" }, { when: ({ method }) => method !== "GET", times: 1 });
      return options;
    },
    async refusedBlock() {
      const when = ({ method, url }: { method: string; url: string }) =>
        method !== "GET" && url.endsWith(`/${other}`);
      relay.mishaps.inject({ kind: "status", status: 400 }, { when });
      return permissions({ directory_id: other }, { [groupOf("outside")]: "CAN_READ" });
    },
    newcomer: async () => ({
      block: permissions({ directory_id: main }, { newcomers: "CAN_READ" }),
      arrive: async () => venue.addGroup?.("newcomers"),
      holds: async () => "newcomers" in (await venue.levels(main)),
    }),

    async soleRoute() {
      await venue.setLevels(main, { [operator]: "CAN_MANAGE" });
      await venue.setLevels(parent, {});
      return {
        owning: permissions({ directory_id: main }, { [operator]: "CAN_MANAGE" }),
        demoting: permissions({ directory_id: main }, { [operator]: "CAN_EDIT" }),
        async operatorCanManage() {
          const headers = { authorization: `Bearer ${token}` };
          const ask = () => fetch(`${venue.host}/api/2.0/permissions/directories/${main}`, { headers });
          const { status } = await ask();
          return (status === 200 || status === 403 ? status : (await ask()).status) === 200;
        },
      };
    },
  };
}
