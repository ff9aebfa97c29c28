import type { TestContext } from "vitest";
import {
  CONSUMER,
  type Grant,
  type LakeFormation,
  type LakeFormationOptions,
  lakeFormationLogins,
  type Resource,
  roleArn,
  startLakeFormation,
} from "../../../src/sandbox/lakeformation/index.ts";
import type { Values } from "../../../src/schema/value.ts";
import { type Block, type Options, type Stack, stack } from "../../support/stack.ts";

export const ANALYST = roleArn(CONSUMER, "analyst");
export const STEWARD = lakeFormationLogins.steward.arn;
export const EVENTS = { table: [{ database_name: "analytics", name: "events" }] };
export const EVENTS_RESOURCE: Resource = { Table: { DatabaseName: "analytics", Name: "events" } };

export function grant(permissions: readonly string[], values: Values): Block {
  return { type: "aws_lakeformation_permissions", values: { principal: ANALYST, permissions, ...values } };
}

export function columns(selection: Values): Values {
  return { table_with_columns: [{ database_name: "analytics", name: "customers", ...selection }] };
}

export function policy(type: string, tags: Record<string, string[]>, owner: string | null = null): Values {
  const expression = Object.entries(tags).map(([key, values]) => ({ key, values }));
  return { lf_tag_policy: [{ catalog_id: owner, resource_type: type, expression }] };
}

export function connecting(
  lake: LakeFormation,
  arn = lakeFormationLogins.admin.arn,
  more: Values = {},
): Options {
  const { AWS_ACCESS_KEY_ID = "", AWS_SECRET_ACCESS_KEY = "" } = lake.envFor(arn);
  const keys = { access_key: AWS_ACCESS_KEY_ID, secret_key: AWS_SECRET_ACCESS_KEY };
  const endpoints = [{ lakeformation: lake.url, sts: lake.url }];
  return { provider: { aws: { region: "us-east-1", ...keys, endpoints, ...more } } };
}

export interface Rig {
  readonly lake: LakeFormation;
  readonly tf: Stack;
  /** What the service stores for a principal. */
  stored(principal?: string): Grant[];
  byHand(resource: Resource, permissions: string[], more?: Partial<Grant>): void;
  /** Has IAM deny the logged-in admin exactly these Lake Formation actions. */
  deny(...actions: string[]): void;
}

export async function rig(context: TestContext, options: LakeFormationOptions = {}): Promise<Rig> {
  const lake = await startLakeFormation({ writeMs: 0, ...options });
  context.onTestFinished(() => lake.close());
  const { arn } = lakeFormationLogins[options.login ?? "admin"];
  return {
    lake,
    tf: stack(connecting(lake, arn)),
    stored: (principal = ANALYST) => lake.console.grants({ principal }),
    byHand: (resource, permissions, more) =>
      lake.console.grant({ account: CONSUMER, principal: ANALYST, resource, permissions, ...more }),
    deny(...actions) {
      const deniedActions = actions.map((action) => `lakeformation:${action}`);
      lake.console.addIdentity({ ...lake.console.identity(arn), deniedActions });
    },
  };
}

/** Looks at the service after each write that `work` sends. */
export async function afterEachWrite<T>(
  lake: LakeFormation,
  look: () => T,
  work: () => Promise<unknown>,
): Promise<T[]> {
  const seen: T[] = [];
  let counted = lake.calls.length;
  let watching = true;
  const sample = (): boolean => {
    const wrote = lake.calls.slice(counted).some(({ operation }) => /Grant|Revoke/.test(operation));
    if (watching && wrote) seen.push(look());
    counted = lake.calls.length;
    return false;
  };
  lake.mishaps.inject({ kind: "html" }, { when: sample });
  await work();
  sample();
  watching = false;
  return seen;
}
