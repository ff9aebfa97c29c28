/** Finds out which listings show a grant on shared LF-tags. docs/lakeformation.md says how to prepare the accounts. */
import { setTimeout as sleep } from "node:timers/promises";
import {
  GrantPermissionsCommand,
  ListPermissionsCommand,
  type ListPermissionsRequest,
  RevokePermissionsCommand,
} from "@aws-sdk/client-lakeformation";
import { Command } from "commander";
import { openAwsSession } from "../src/connect/aws/session.ts";
import { awsSettings } from "../src/connect/aws/settings.ts";
import { messageOf } from "../src/engine/fault.ts";
import { Client, pages, Refusal } from "../src/platforms/lakeformation/client.ts";
import type { Grant } from "../src/platforms/lakeformation/declaration.ts";
import { targetRef } from "../src/platforms/lakeformation/model.ts";
import { EVERYTHING } from "../src/platforms/lakeformation/selection.ts";
import { grantOf, requestOf } from "../src/platforms/lakeformation/wire.ts";
import { readSettings } from "../src/schema/settings.ts";

type Options = Record<"owner" | "key" | "value" | "principal" | "wait", string>;

async function verdict(client: Client, query: ListPermissionsRequest, wanted: Grant): Promise<string> {
  const policyOf = ({ target }: Grant): string => targetRef("", { ...target, catalog: null }).key;
  for await (const page of pages((NextToken) =>
    client.ask((sdk) => sdk.send(new ListPermissionsCommand({ ...query, MaxResults: 1000, NextToken }))),
  )) {
    if (page instanceof Refusal) return `refused (${page})`;
    const row = (page.PrincipalResourcePermissions ?? [])
      .flatMap((each) => grantOf(each, "none") ?? [])
      .find((each) => each.principal === wanted.principal && policyOf(each) === policyOf(wanted));
    if (row) return `shown, with CatalogId ${row.target.catalog}`;
  }
  return "hidden";
}

async function prove(client: Client, { owner, key, value, principal, wait }: Options): Promise<void> {
  const target = {
    kind: "policy",
    catalog: owner,
    type: "TABLE",
    terms: [{ key, values: [value] }],
  } as const;
  const grant = { principal, target, over: EVERYTHING, permissions: ["DESCRIBE"], options: [] };
  const request = requestOf(grant);
  const { Principal, Resource } = request;
  const queries: Record<string, ListPermissionsRequest> = {
    "Principal and Resource": { Principal, Resource },
    "ResourceType LF_TAG_POLICY_TABLE": { ResourceType: "LF_TAG_POLICY_TABLE" },
    "ResourceType LF_TAG_POLICY": { ResourceType: "LF_TAG_POLICY" },
    "No filter": {},
    "Resource alone": { Resource },
    "The owner as CatalogId": { CatalogId: owner },
  };
  const survey = (): Promise<string[]> =>
    Promise.all(
      Object.entries(queries).map(async ([name, query]) => `${name}: ${await verdict(client, query, grant)}`),
    );

  if ((await survey()).some((line) => line.includes(": shown"))) {
    throw new Error(`${principal} holds this policy already. Use a role that holds nothing.`);
  }
  const granted = await client.ask((sdk) => sdk.send(new GrantPermissionsCommand(request)));
  if (granted instanceof Refusal) throw new Error(`The grant was refused. ${granted}`);
  try {
    await sleep(Number(wait) * 1000);
    console.log((await survey()).join("\n"));
  } finally {
    const revoked = await client.ask((sdk) => sdk.send(new RevokePermissionsCommand(request)));
    console.log(
      revoked instanceof Refusal
        ? `The grant remains, so revoke it by hand. ${revoked}`
        : "The grant was revoked.",
    );
    if (revoked instanceof Refusal) process.exitCode = 1;
  }
}

await new Command("prove-lakeformation")
  .description(
    "As the consumer's administrator: grants a policy on a shared tag, tries each listing, and revokes it.",
  )
  .requiredOption("--owner <account>", "the account that shares the tag")
  .requiredOption("--key <key>", "the tag's key")
  .requiredOption("--value <value>", "one of the two or more values that are shared")
  .requiredOption("--principal <arn>", "a role of the consumer that holds nothing")
  .option("--wait <seconds>", "between the grant and the listings", "10")
  .action(async (options: Options) => {
    const aws = await openAwsSession(readSettings(awsSettings, {}, process.env));
    await prove(new Client(aws.configFor("lakeformation"), new AbortController().signal), options).finally(
      aws.close,
    );
  })
  .parseAsync()
  .catch((error: unknown) => {
    console.error(`error: ${messageOf(error)}`);
    process.exitCode = 1;
  });
