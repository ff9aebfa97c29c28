import { GrantPermissionsCommand, LakeFormationClient } from "@aws-sdk/client-lakeformation";
import type { TestContext } from "vitest";
import {
  CONSUMER,
  type LakeFormation,
  type LakeFormationSettings,
  roleArn,
} from "../../../src/sandbox/lakeformation/index.ts";
import type { Grant, Held, Stage } from "../../conformance/stage.ts";
import { ANALYST, afterEachWrite, connecting, EVENTS, EVENTS_RESOURCE, grant, rig } from "./support.ts";

const PERMISSIONS = { first: "SELECT", second: "INSERT", third: "DELETE", outside: "DROP" } as const;
const ORDER = Object.keys(PERMISSIONS) as Held[];

/** The operator is an administrator, until `soleRoute` leaves it nothing but a grant option. */
export async function lakeStage(
  context: TestContext,
  switches: LakeFormationSettings = {},
): Promise<Stage & { readonly lake: LakeFormation }> {
  const { lake, stored, byHand, deny } = await rig(context, { switches });
  const change = (held: Held) => ({
    account: CONSUMER,
    principal: ANALYST,
    resource: held === "outside" ? { Database: { Name: "analytics" } } : EVENTS_RESOURCE,
    permissions: [PERMISSIONS[held]],
  });
  const held = (): Held[] =>
    ORDER.filter((each) => stored().some(({ permissions }) => permissions.includes(PERMISSIONS[each])));
  const names = (grants: readonly Grant[]): string[] => grants.map((each) => PERMISSIONS[each]);

  return {
    lake,
    options: connecting(lake),
    overwrites: false,
    grantsArgument: "permissions",
    importId: `${ANALYST}|table|analytics|events`,
    block: (grants) => grant(names(grants), EVENTS),
    respelt: (grants) =>
      grant(
        names(grants).map((name) => ` ${name.toLowerCase()}`),
        {
          table: [{ catalog_id: CONSUMER, database_name: "analytics", name: "events" }],
          permissions_with_grant_option: [],
        },
      ),
    label: (each) => PERMISSIONS[each],

    held: async () => held(),
    grantByHand: async (each) => lake.console.grant(change(each)),
    revokeByHand: async (each) => lake.console.revoke(change(each)),
    watch: async (work) => ({ states: await afterEachWrite(lake, held, work) }),

    async denyReads() {
      deny("ListPermissions");
      return async () => deny();
    },
    async loseNextReply() {
      const when = ({ url }: { url: string }): boolean => url.includes("Grant");
      lake.mishaps.inject({ kind: "lost-reply" }, { when, times: 1 });
      return connecting(lake);
    },
    refusedBlock: async () => grant(["ALTER"], { table: [{ database_name: "analytics", name: "missing" }] }),
    async newcomer() {
      const principal = roleArn(CONSUMER, "newcomer");
      return {
        block: grant(["SELECT"], { ...EVENTS, principal }),
        arrive: async () => void lake.console.addIdentity({ account: CONSUMER, name: "newcomer" }),
        holds: async () => stored(principal).length > 0,
      };
    },

    async soleRoute() {
      const { arn: principal, accessKeyId } = lake.console.addIdentity({
        account: CONSUMER,
        name: "lake-admin",
      });
      lake.console.addIdentity({ account: CONSUMER, name: "other-admin", access: "admin" });
      byHand(EVENTS_RESOURCE, ["SELECT"], { principal, grantable: ["SELECT"] });
      const credentials = { accessKeyId, secretAccessKey: "sandbox" };
      const command = new GrantPermissionsCommand({
        Principal: { DataLakePrincipalIdentifier: ANALYST },
        Resource: EVENTS_RESOURCE,
        Permissions: ["SELECT"],
      });
      return {
        owning: grant(["SELECT"], { ...EVENTS, principal, permissions_with_grant_option: ["SELECT"] }),
        demoting: grant(["SELECT"], { ...EVENTS, principal }),
        async operatorCanManage() {
          lake.switches.reset();
          lake.console.advanceClock(1000);
          const client = new LakeFormationClient({ region: "us-east-1", endpoint: lake.url, credentials });
          const allowed = await client.send(command).then(Boolean, () => false);
          lake.switches.set(switches);
          return allowed;
        },
      };
    },
  };
}
