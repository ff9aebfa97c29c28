import type { TestContext } from "vitest";
import type { SecurableRef } from "../../../src/sandbox/databricks/index.ts";
import type { Values } from "../../../src/schema/value.ts";
import type { Grant, Held, Stage } from "../../conformance/stage.ts";
import type { Block } from "../../support/stack.ts";
import { connecting, grant, grants } from "./support.ts";
import { startTap } from "./tap.ts";
import type { Venue } from "./venue.ts";

export const TYPES = ["databricks_grant", "databricks_grants"] as const;

const PRIVILEGES = {
  first: "USE_SCHEMA",
  second: "CREATE_TABLE",
  third: "SELECT",
  outside: "MODIFY",
} as const;
const ORDER = Object.keys(PRIVILEGES) as Held[];
const MANAGER = ["MANAGE", "USE_CATALOG", "USE_SCHEMA"];

export async function unityStage(
  context: TestContext,
  type: (typeof TYPES)[number],
  venue: Venue,
): Promise<Stage> {
  const { catalog, schema, operator } = venue;
  const [group, otherGroup] = venue.groups;
  for (const on of [catalog, schema]) {
    for (const principal of Object.keys(await venue.grants(on))) await venue.setGrant(on, principal, []);
  }
  await venue.setGrant(catalog, operator.name, MANAGER);

  const tap = await startTap(venue.host);
  context.onTestFinished(tap.close);
  const options = connecting(tap.url, operator.token, { rate_limit: venue.requestsPerSecond });

  const isSingle = type === "databricks_grant";
  const blockOf = (
    on: SecurableRef,
    principal: string,
    privileges: readonly string[],
    more?: Values,
  ): Block =>
    isSingle ? grant(on, principal, privileges, more) : grants(on, { [principal]: privileges }, more);
  const block = (held: readonly Grant[]): Block =>
    blockOf(
      schema,
      group,
      held.map((each) => PRIVILEGES[each]),
    );
  const beside = isSingle ? schema : catalog;
  const placeOf = (each: Held): [SecurableRef, string] =>
    each === "outside" ? [beside, otherGroup] : [schema, group];
  const heldAt = async (on: SecurableRef, principal: string) => (await venue.grants(on))[principal] ?? [];
  const held = async (): Promise<Held[]> => {
    const all = [...(await heldAt(...placeOf("first"))), ...(await heldAt(...placeOf("outside")))];
    return ORDER.filter((each) => all.includes(PRIVILEGES[each]));
  };
  const setByHand = async (each: Held, wanted: boolean): Promise<void> => {
    const rest = (await heldAt(...placeOf(each))).filter((name) => name !== PRIVILEGES[each]);
    await venue.setGrant(...placeOf(each), wanted ? [...rest, PRIVILEGES[each]] : rest);
  };

  return {
    options,
    overwrites: true,
    grantsArgument: isSingle ? "privileges" : "schema",
    importId: `schema/${schema.name}${isSingle ? `/${group}` : ""}`,
    block,
    respelt: (each) =>
      blockOf(
        { ...schema, name: schema.name.toUpperCase() },
        group,
        each.map((one) => `${PRIVILEGES[one].toLowerCase().replace("_", " ")} `),
      ),
    label: (each) => PRIVILEGES[each],

    held,
    grantByHand: (each) => setByHand(each, true),
    revokeByHand: (each) => setByHand(each, false),
    async watch(work) {
      const states: Held[][] = [];
      tap.onReply = async ({ method }) => method === "PATCH" && states.push(await held());
      await work();
      return { states };
    },

    async denyReads() {
      await venue.setGrant(catalog, operator.name, ["USE_CATALOG", "USE_SCHEMA"]);
      return () => venue.setGrant(catalog, operator.name, MANAGER);
    },
    async loseNextReply() {
      tap.onReply = (exchange) => {
        exchange.lost = exchange.method === "PATCH" && exchange.status === 200;
        if (exchange.lost) tap.onReply = undefined;
      };
      return options;
    },
    refusedBlock: async () => blockOf(beside, otherGroup, ["CREATE_SHARE"], { authoritative: false }),
    newcomer: async () => ({
      block: blockOf(schema, "newcomers", ["SELECT"]),
      arrive: async () => venue.addGroup?.("newcomers"),
      holds: async () => (await heldAt(schema, "newcomers")).includes("SELECT"),
    }),

    async soleRoute() {
      await venue.setGrant(schema, operator.name, ["MANAGE", "USE_SCHEMA"]);
      await venue.setGrant(catalog, operator.name, ["USE_CATALOG"]);
      return {
        owning: blockOf(schema, operator.name, ["MANAGE", "USE_SCHEMA", "SELECT"]),
        demoting: blockOf(schema, operator.name, ["MANAGE", "SELECT"]),
        operatorCanManage: () => venue.mayAlter(schema),
      };
    },
  };
}
