import { Glue } from "@aws-sdk/client-glue";
import { IAM } from "@aws-sdk/client-iam";
import { LakeFormation, paginateListPermissions } from "@aws-sdk/client-lakeformation";
import { type Credentials, STS } from "@aws-sdk/client-sts";
import { expect, test } from "vitest";
import { CONSUMER, PRODUCER, roleArn, WEB_IDENTITY_TOKEN } from "../../../src/sandbox/lakeformation/index.ts";
import { admin, analyst, columns, customers, events, producerAdmin, start, steward, who } from "./support.ts";

async function connect() {
  const started = await start();
  const base = { endpoint: started.sim.url, region: "us-east-1", maxAttempts: 1 };
  const as = (arn: string) => ({
    ...base,
    credentials: { accessKeyId: started.sim.console.identity(arn).accessKeyId, secretAccessKey: "sandbox" },
  });
  const using = ({ Credentials }: { Credentials?: Credentials }) => ({
    ...base,
    credentials: {
      accessKeyId: Credentials?.AccessKeyId ?? "",
      secretAccessKey: "sandbox",
      sessionToken: Credentials?.SessionToken,
    },
  });
  return { ...started, as, using };
}

test("the SDK writes a batch that fails in part, and pages through the result", async () => {
  const client = new LakeFormation((await connect()).as(admin));
  const { Failures } = await client.batchGrantPermissions({
    Entries: [
      { Id: "bad", ...who(analyst), Resource: events, Permissions: ["CREATE_TABLE"] },
      { Id: "good", ...who(analyst), Resource: events, Permissions: ["INSERT"] },
    ],
  });
  expect(Failures).toMatchObject([
    { RequestEntry: { Id: "bad" }, Error: { ErrorCode: "InvalidInputException" } },
  ]);
  const rows = [];
  for await (const page of paginateListPermissions({ client }, {}))
    rows.push(...(page.PrincipalResourcePermissions ?? []));
  expect(rows).toContainEqual(
    expect.objectContaining({ ...who(analyst), LastUpdated: expect.any(Date), LastUpdatedBy: admin }),
  );
  expect((await client.getDataLakeSettings()).DataLakeSettings?.DataLakeAdmins).toEqual([
    who(admin).Principal,
  ]);
});

test("shared tags show only when asked for, and only with the shared values", async () => {
  const client = new LakeFormation((await connect()).as(admin));
  await expect(client.getLFTag({ TagKey: "domain" })).rejects.toMatchObject({
    name: "EntityNotFoundException",
    message: "Tag key does not exist",
  });
  expect((await client.getLFTag({ CatalogId: PRODUCER, TagKey: "domain" })).TagValues?.sort()).toEqual([
    "marketing",
    "sales",
  ]);
  const lists = await Promise.all(
    ([undefined, "FOREIGN", "ALL"] as const).map((ResourceShareType) =>
      client.listLFTags({ ResourceShareType }),
    ),
  );
  expect(lists.map(({ LFTags }) => LFTags?.length)).toEqual([3, 2, 5]);
  expect((await client.getLFTagExpression({ Name: "curated" })).Expression).toMatchObject([
    { TagKey: "tier" },
  ]);
  const tags = await client.getResourceLFTags({ Resource: customers });
  expect(tags.LFTagsOnTable).toContainEqual({ CatalogId: CONSUMER, TagKey: "pii", TagValues: ["no"] });
  expect(tags.LFTagsOnColumns?.[1]?.LFTags).toContainEqual({
    CatalogId: CONSUMER,
    TagKey: "pii",
    TagValues: ["yes"],
  });
});

test("Glue shows each caller what it was granted", async () => {
  const { as, grant } = await connect();
  const [glue, limited] = [new Glue(as(admin)), new Glue(as(analyst))];
  const shared = await glue.getDatabases({ ResourceShareType: "FOREIGN" });
  expect(shared.DatabaseList?.map(({ Name }) => Name)).toEqual(["sales", "marketing", "finance"]);
  expect((await glue.getCatalogs({})).CatalogList).toMatchObject([{ Name: "metrics" }]);
  await expect(glue.getTable({ DatabaseName: "analytics", Name: "absent" })).rejects.toMatchObject({
    name: "EntityNotFoundException",
  });
  await expect(limited.getDatabase({ Name: "analytics" })).rejects.toThrow("Required Describe on analytics");
  await grant(analyst, columns("id"), ["SELECT"]);
  expect((await limited.getTables({ DatabaseName: "analytics" })).TableList).toMatchObject([
    { Name: "customers", StorageDescriptor: { Columns: [{ Name: "id" }] } },
  ]);
});

test("a session's ARN drops the role's path, which IAM and Lake Formation know", async () => {
  const { sim, as, using } = await connect();
  const session = using(await new STS(as(admin)).assumeRole({ RoleArn: steward, RoleSessionName: "run" }));
  expect((await new STS(session).getCallerIdentity()).Arn).toBe(
    `arn:aws:sts::${CONSUMER}:assumed-role/steward/run`,
  );
  expect((await new IAM(session).getRole({ RoleName: "steward" })).Role?.Arn).toBe(steward);
  expect((await new LakeFormation(session).getDataLakePrincipal()).Identity).toBe(steward);
  sim.switches.set({ sessionIdentity: "session" });
  expect((await new LakeFormation(session).getDataLakePrincipal()).Identity).toContain("assumed-role");
  await expect(new IAM(session).getRole({ RoleName: "<absent>" })).rejects.toMatchObject({
    name: "NoSuchEntityException",
  });
});

test("roles chain, check trust and the external id, and expire", async () => {
  const { sim, as, using } = await connect();
  const { arn } = sim.console.addIdentity({
    account: PRODUCER,
    name: "vendor",
    externalId: "agreed",
    maxSessionSeconds: 7200,
  });
  const request = { RoleArn: arn, RoleSessionName: "run", ExternalId: "agreed" };
  await expect(new STS(as(admin)).assumeRole(request)).rejects.toMatchObject({ name: "AccessDenied" });
  const hop = new STS(using(await new STS(as(admin)).assumeRole({ ...request, RoleArn: producerAdmin })));
  await expect(hop.assumeRole({ ...request, ExternalId: "other" })).rejects.toMatchObject({
    name: "AccessDenied",
  });
  await expect(hop.assumeRole({ ...request, DurationSeconds: 7200 })).rejects.toThrow("role chaining");
  const client = new LakeFormation(using(await hop.assumeRole(request)));
  expect((await client.getDataLakePrincipal()).Identity).toBe(arn);
  sim.console.advanceClock(3_600_000);
  await expect(client.getDataLakePrincipal()).rejects.toMatchObject({ name: "ExpiredTokenException" });
});

test("a web identity needs no keys, and an unknown key is refused", async () => {
  const { using } = await connect();
  const stranger = new STS(using({ Credentials: { AccessKeyId: "AKIAUNKNOWN" } as Credentials }));
  await expect(stranger.getCallerIdentity()).rejects.toMatchObject({ name: "InvalidClientTokenId" });
  const request = {
    RoleArn: roleArn(CONSUMER, "ci"),
    RoleSessionName: "run",
    WebIdentityToken: WEB_IDENTITY_TOKEN,
  };
  await expect(stranger.assumeRoleWithWebIdentity({ ...request, WebIdentityToken: "other" })).rejects.toThrow(
    "could not be validated",
  );
  const session = using(await stranger.assumeRoleWithWebIdentity(request));
  expect((await new STS(session).getCallerIdentity()).Arn).toContain("assumed-role/ci/run");
});
