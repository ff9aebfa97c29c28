/** The arguments and the mapping that the three resources have in common. */
import type { Outcome, Preview } from "../../../engine/outcome.ts";
import {
  BITS,
  formatAcl,
  GROUP,
  OTHER,
  parseAcl,
  SCOPES,
  TYPES,
} from "../../../platforms/adls/acl/entries.ts";
import { aclOf, canonicalId, checkObjectId, type Declaration } from "../../../platforms/adls/declaration.ts";
import { accountOf, canonicalPath, checkedFilesystem, parseUrlId } from "../../../platforms/adls/location.ts";
import { type AdlsContext, baseAsFound } from "../../../platforms/adls/model.ts";
import type { Schema, ValuesOf } from "../../../schema/schema.ts";
import { common } from "../../resource.ts";
import { observedAces } from "./observe.ts";
import { checkTimeouts, timeouts } from "./timeouts.ts";

export const shared = {
  id: common.id,
  storage_account_id: {
    type: "string",
    required: true,
    identifies: true,
    description: "The storage account's Resource Manager id.",
  },
  owner: {
    type: "string",
    computed: true,
    description: "An object id, or `$superuser`. Left alone if omitted.",
  },
  group: {
    type: "string",
    computed: true,
    description: "The owning group's object id, or `$superuser`. Left alone if omitted.",
  },
  ace: {
    nesting: "set",
    computed: true,
    description: "An entry of the ACL. Base entries and masks may be left out.",
    members: {
      scope: {
        type: "string",
        oneOf: SCOPES,
        default: "access",
        description: "`default` entries are what new children inherit.",
      },
      type: { type: "string", required: true, oneOf: TYPES, description: "A service principal is a `user`." },
      id: {
        type: "string",
        description: "The object id. Omit it for the owner, the owning group, `mask` and `other`.",
      },
      permissions: { type: "string", required: true, description: "Such as `rwx`, `r-x` or `---`." },
    },
  },
  base_entries: {
    type: "string",
    computed: true,
    description:
      "What `user::`, `group::` and `other::` are held to where no `ace` declares them. Recorded when the block is created or adopted.",
    unsupported: "Declare the entries in ace blocks.",
  },
  authoritative: {
    ...common.authoritative,
    description:
      "`false` owns only the permissions that the block names, and leaves the rest, inherited ones too.",
  },
  allow_lockout: common.allow_lockout,
  timeouts,
} as const satisfies Schema;

export const filesystemName = {
  type: "string",
  required: true,
  identifies: true,
  description: "The filesystem's name.",
} as const;

export type Shared = ValuesOf<typeof shared>;

/** An import id has no subscription or resource group, so the account's id is empty until it is found. */
export const UNKNOWN_ACCOUNT = "";

export function declareShared(
  values: Shared,
  filesystem: string,
  path: string,
  ownsAcl: boolean,
): Omit<Declaration, "kind"> {
  // A state shows what the server holds, which need not be ids that one could declare.
  if (values.id === null) {
    for (const { id } of values.ace) checkObjectId(id, "ace");
    for (const name of ["owner", "group"] as const) checkObjectId(values[name], name);
    checkTimeouts(values);
  }
  const imported = values.storage_account_id === UNKNOWN_ACCOUNT ? parseUrlId(values.id ?? "") : undefined;
  const account = imported?.account ?? accountOf(values.storage_account_id);
  return {
    at: { account, filesystem: checkedFilesystem(filesystem), path: canonicalPath(path) },
    accountId: imported ? undefined : values.storage_account_id.trim().replace(/\/$/, ""),
    entries: ownsAcl ? aclOf(values.ace) : undefined,
    whole: ownsAcl && values.authoritative !== false,
    base: values.base_entries ? parseAcl(values.base_entries) : undefined,
    owner: canonicalId(values.owner) || undefined,
    group: canonicalId(values.group) || undefined,
  };
}

/** An owner or a group that the state has only recorded is never written back. */
export function amend(declared: Declaration, { config }: { readonly config: Shared }): Declaration {
  return {
    ...declared,
    owner: config.owner ? declared.owner : undefined,
    group: config.group ? declared.group : undefined,
  };
}

export function observeOwnership(values: Shared, { context }: Preview<AdlsContext>): Partial<Shared> {
  const shown = (name: "owner" | "group"): string | null =>
    canonicalId(values[name]) === context.protection[name] ? values[name] : context.protection[name];
  return {
    storage_account_id: values.storage_account_id || context.accountId,
    owner: shown("owner"),
    group: shown("group"),
  };
}

export function observeShared(
  values: Shared,
  preview: Preview<AdlsContext>,
  ownsAcl: boolean,
): Partial<Shared> {
  const imported = values.base_entries === null && values.storage_account_id === UNKNOWN_ACCOUNT;
  return {
    ...observeOwnership(values, preview),
    ace: imported || ownsAcl ? observedAces(values, preview, imported) : undefined,
  };
}

export function computed(
  values: Shared,
  { context: { protection, hierarchical } }: Outcome<AdlsContext>,
): Partial<Shared> {
  const base = { ...baseAsFound(protection.acl) };
  // What a create has declared is not what was found, so it must not outlast its ace block.
  const created = values.id === null ? aclOf(values.ace) : {};
  if (GROUP in created) base[GROUP] = (base[GROUP] ?? 0) & (BITS.r | BITS.x);
  if (OTHER in created) base[OTHER] = 0;
  return {
    owner: protection.owner,
    group: protection.group,
    base_entries: hierarchical ? formatAcl(base) : "",
  };
}

export function idOf({ origin, at }: AdlsContext, path?: string): string {
  return [origin, at.filesystem, ...(path === undefined ? [] : [path])].join("/");
}

/** Only the account's name is read from an import id's host, so this one serves in every cloud. */
export function importIdOf({ storage_account_id: accountId }: Shared, ...names: readonly string[]): string {
  return [`https://${accountOf(accountId)}.dfs.core.windows.net`, ...names].join("/");
}
