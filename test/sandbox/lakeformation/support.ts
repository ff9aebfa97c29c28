import { onTestFinished } from "vitest";
import {
  CONSUMER,
  type LakeFormationOptions,
  PRODUCER,
  type Resource,
  roleArn,
  startLakeFormation,
} from "../../../src/sandbox/lakeformation/index.ts";
import type { Row } from "../../../src/sandbox/lakeformation/wire.ts";

export const admin = roleArn(CONSUMER, "lake-admin");
export const producerAdmin = roleArn(PRODUCER, "lake-admin");
export const analyst = roleArn(CONSUMER, "analyst");
export const scientist = roleArn(CONSUMER, "scientist");
export const steward = roleArn(CONSUMER, "data/steward");

export const analytics = { Database: { Name: "analytics" } };
export const events = { Table: { DatabaseName: "analytics", Name: "events" } };
export const customers = { Table: { DatabaseName: "analytics", Name: "customers" } };
export const ledger = { Table: { CatalogId: PRODUCER, DatabaseName: "finance", Name: "ledger" } };

export const columns = (...ColumnNames: string[]) => ({
  TableWithColumns: { ...customers.Table, ColumnNames },
});

export const policy = (tags: Record<string, string[]>, CatalogId?: string): Resource => ({
  LFTagPolicy: {
    CatalogId,
    ResourceType: "TABLE",
    Expression: Object.entries(tags).map(([TagKey, TagValues]) => ({ TagKey, TagValues })),
  },
});

export const who = (principal: string) => ({ Principal: { DataLakePrincipalIdentifier: principal } });

export const entry = (principal: string, Resource: Resource, Permissions: string[], options?: string[]) => ({
  ...who(principal),
  Resource,
  Permissions,
  PermissionsWithGrantOption: options,
});

/** A simulator that closes with the test, and raw HTTP clients for it. `as` gives another caller's. */
export async function start(options?: LakeFormationOptions) {
  const sim = await startLakeFormation({ writeMs: 0, ...options });
  onTestFinished(() => sim.close());

  const as = (arn: string) => {
    const key = sim.envFor(arn).AWS_ACCESS_KEY_ID;
    const post = (operation: string, input: object = {}) =>
      fetch(`${sim.url}/${operation}`, {
        method: "POST",
        headers: {
          authorization: `AWS4-HMAC-SHA256 Credential=${key}/20240101/us-east-1/lakeformation/aws4_request`,
        },
        body: JSON.stringify(input),
      });
    const call = async (operation: string, input?: object) => {
      const response = await post(operation, input);
      const body = JSON.parse(await response.text());
      if (!response.ok) throw new Error(`${response.headers.get("x-amzn-errortype")}: ${body.Message}`);
      return body;
    };
    const pages = async (input: object = {}) => {
      const found: Row[][] = [];
      let NextToken: string | undefined;
      do {
        const page = await call("ListPermissions", { NextToken, ...input });
        found.push(page.PrincipalResourcePermissions);
        NextToken = page.NextToken;
      } while (NextToken);
      return found;
    };
    return {
      post,
      call,
      pages,
      grant: (...args: Parameters<typeof entry>) => call("GrantPermissions", entry(...args)),
      revoke: (...args: Parameters<typeof entry>) => call("RevokePermissions", entry(...args)),
      rowsOf: async (principal: string, input?: object) =>
        (await pages(input)).flat().filter((row) => row.Principal.DataLakePrincipalIdentifier === principal),
      effective: async (principal: string, Resource: Resource) =>
        (await pages({ ...who(principal), Resource })).flat(),
    };
  };
  const held = (principal: string) =>
    sim.console.grants({ principal }).map(({ permissions, grantable }) => [permissions, grantable]);
  return { sim, as, held, ...as(admin) };
}
