import { accessDenied } from "./errors.ts";
import { callerArn, IAM_ALLOWED_PRINCIPALS, type Identity } from "./identities.ts";
import type { Lake } from "./lake.ts";
import { listPermissions } from "./listing.ts";
import type { Operations } from "./protocols.ts";
import { getLFTag, getLFTagExpression, getResourceLFTags, listLFTags } from "./tag-api.ts";
import { requireOwnAccount, WriteApi } from "./write-api.ts";
import { grant, revoke } from "./writes.ts";

export function lakeFormationOperations(lake: Lake, writeMs: number): Operations {
  const writes = new WriteApi(lake, writeMs);
  return {
    GrantPermissions: ({ identity }, input) => writes.single(identity, input, grant),
    RevokePermissions: ({ identity }, input) => writes.single(identity, input, revoke),
    BatchGrantPermissions: ({ identity }, input) => writes.batch(identity, input, grant),
    BatchRevokePermissions: ({ identity }, input) => writes.batch(identity, input, revoke),
    ListPermissions: ({ identity }, input) => listPermissions(lake, identity, input),
    GetDataLakePrincipal: (caller) => ({
      Identity: lake.switches.get("sessionIdentity") === "role" ? caller.identity.arn : callerArn(caller),
    }),
    GetDataLakeSettings: ({ identity }, input) => getDataLakeSettings(lake, identity, input),
    GetLFTag: ({ identity }, input) => getLFTag(lake, identity, input),
    ListLFTags: ({ identity }, input) => listLFTags(lake, identity, input),
    GetLFTagExpression: ({ identity }, input) => getLFTagExpression(lake, identity, input),
    GetResourceLFTags: ({ identity }, input) => getResourceLFTags(lake, identity, input),
  };
}

/** IAM alone decides who may read the settings. */
function getDataLakeSettings(lake: Lake, caller: Identity, input: unknown): object {
  requireOwnAccount(caller, input);
  const account = lake.identities.accounts.get(caller.account);
  if (!account) throw accessDenied(`Account ${caller.account} has no data lake.`);
  const principals = (access: Identity["access"]): object[] =>
    lake.identities.withAccess(account.id, access).map(({ arn }) => ({ DataLakePrincipalIdentifier: arn }));
  const defaults = [
    { Principal: { DataLakePrincipalIdentifier: IAM_ALLOWED_PRINCIPALS }, Permissions: ["ALL"] },
  ];
  return {
    DataLakeSettings: {
      DataLakeAdmins: principals("admin"),
      ReadOnlyAdmins: principals("read-only-admin"),
      CreateDatabaseDefaultPermissions: defaults,
      CreateTableDefaultPermissions: defaults,
      Parameters: { CROSS_ACCOUNT_VERSION: String(account.crossAccountVersion) },
    },
  };
}
