/** What a new sandbox holds. */
import type { Lake } from "./lake.ts";
import { objectId, SECOND_SUBSCRIPTION_ID, type Tenant } from "./tenant.ts";

/** The first is the default, and the only one that can fetch a key. */
export const adlsLogins = {
  contributor: "Contributor in ARM: fetches the account key, and so acts as super-user",
  "data-owner": "Storage Blob Data Owner: super-user by token",
  "data-contributor":
    "Storage Blob Data Contributor: reads and writes all data, sets ACLs only on what it owns",
  "acl-only": "No data role: owns datalake/curated/marketing, and reaches it through ACLs alone",
};

export type AdlsLogin = keyof typeof adlsLogins;

export function seed(tenant: Tenant, lake: Lake): void {
  const [engineers, analysts] = [objectId("data-engineers"), objectId("analysts")];
  tenant.addPrincipal("contributor", { roles: ["Contributor"] });
  tenant.addPrincipal("data-owner", { roles: ["Reader", "Storage Blob Data Owner"] });
  tenant.addPrincipal("data-contributor", {
    roles: ["Reader", "Storage Blob Data Contributor"],
    groups: [engineers],
  });
  const aclOnly = tenant.addPrincipal("acl-only", { roles: ["Reader"], groups: [engineers] }).id;
  const etl = tenant.addPrincipal("etl").id;
  tenant.addPrincipal("analyst", { upn: "analyst@example.com", groups: [analysts] });

  tenant.addAccount("datalake");
  tenant.addAccount("flatblobs", { hierarchical: false });
  tenant.addAccount("keylesslake", { sharedKeyAccess: false });
  tenant.addAccount("privatelake", { firewalled: true });
  tenant.addAccount("partnerlake", { subscription: SECOND_SUBSCRIPTION_ID, resourceGroup: "partners" });
  for (const account of ["flatblobs", "keylesslake", "privatelake", "partnerlake"]) {
    lake.addFilesystem(`${account}/exports`);
  }

  const inherited = (entry: string): string => `${entry},default:${entry}`;
  lake.addFilesystem("datalake/raw", { acl: `user:${etl}:--x` });
  lake.addDirectory("datalake/raw/orders", { acl: inherited(`user:${etl}:rwx`) });
  lake.addFile("datalake/raw/orders/2026/01/orders.csv", { owner: etl, content: "id,total\n1,19.90\n" });
  lake.addFile("datalake/raw/orders/2026/02/orders.csv", { owner: etl, content: "id,total\n2,7.50\n" });

  lake.addFilesystem("datalake/curated", { acl: `group:${engineers}:r-x,group:${analysts}:--x` });
  lake.addDirectory("datalake/curated/sales", { acl: inherited(`group:${analysts}:r-x`) });
  lake.addFile("datalake/curated/sales/monthly.csv", { content: "month,total\n2026-01,19.90\n" });
  lake.addDirectory("datalake/curated/marketing", { owner: aclOnly, group: engineers });
  lake.addFile("datalake/curated/marketing/campaigns.csv", { owner: aclOnly, content: "name\nspring\n" });
}
