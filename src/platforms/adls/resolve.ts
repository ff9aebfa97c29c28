import { bulleted, Fault, type Notice } from "../../engine/fault.ts";
import type { WantedEntity } from "../../engine/model.ts";
import type { Claim, Placed, Snapshot } from "../../engine/platform.ts";
import { granteeOf, routeOf } from "./access.ts";
import { type Acl, BITS, GROUP, inScope, isEmpty, isNamed, MASK, only, part, SCOPES } from "./acl/entries.ts";
import { completed, hasNamed, unionOf } from "./acl/rules.ts";
import { ACCOUNT_KEY_SCOPE, type Declaration } from "./declaration.ts";
import { nameOf } from "./describe.ts";
import { ancestorsOf, textOf } from "./location.ts";
import { type AdlsContext, baseAsFound, entryRef, factsOf, pathRef } from "./model.ts";

/** The named entries that give anything. */
export function granteesOf(acl: Acl): string[] {
  return Object.keys(acl).filter((tag) => isNamed(tag) && acl[tag] !== 0);
}

/** Whether an entry that is declared without the whole ACL leaves room for more. `---` and base entries limit. */
export function addsUp(tag: string, declared: Acl): boolean {
  return isNamed(tag) && declared[tag] !== 0;
}

export function needsHierarchy({ kind, entries, owner, group }: Declaration): boolean {
  return Boolean(kind !== "filesystem" || entries || owner || group);
}

export function place(declared: Declaration): Placed<Declaration>[] {
  const { at, accountId, entries = {}, traverse } = declared;
  const grantees = SCOPES.flatMap((scope) => granteesOf(part(entries, scope)));
  const passage = Object.fromEntries(grantees.map((tag) => [tag, BITS.x]));
  const ancestors = traverse && grantees.length > 0 ? ancestorsOf(at) : [];
  const shares = ancestors.map(
    (above): Declaration => ({ kind: "traverse", at: above, accountId, entries: passage }),
  );
  return [declared, ...shares].map((share) => ({ unit: textOf(share.at), declared: share }));
}

/** The entries that a declaration asks for on this path. */
export function askedBy({ kind, entries = {} }: Declaration, { protection }: AdlsContext): Acl {
  if (kind !== "traverse") return entries;
  // A named entry is final, so one that is not needed could only take access away.
  return only(entries, (tag) => {
    const grantee = granteeOf(tag);
    return (
      grantee.id !== protection.owner && (tag in protection.acl || !routeOf(grantee, BITS.x, protection))
    );
  });
}

export function resolve(declared: Declaration, { context }: Snapshot<AdlsContext>): Claim {
  const { kind, at, encryptionScope = ACCOUNT_KEY_SCOPE } = declared;
  const scoped = encryptionScope === ACCOUNT_KEY_SCOPE ? "" : ` with the encryption scope ${encryptionScope}`;
  const name = nameOf(pathRef(at));
  return {
    subject:
      kind === "filesystem" || kind === "directory" ? `the ${kind} ${name}${scoped}` : `the ACL of ${name}`,
    ...grantsOf(declared, context),
    entity: entityOf(declared, context),
    orphaned: !context.exists,
    obstacle: obstacleTo(declared, context),
    notices: [...unreachable(declared, context), ...unknownParent(declared, context)],
  };
}

function grantsOf(declared: Declaration, context: AdlsContext): Pick<Claim, "owns" | "wants"> {
  const { at, entries, whole, base, atLeast, recursive } = declared;
  const { acl } = context.protection;
  const on = pathRef(at);
  if (!entries) return { owns: [], wants: [] };
  if (whole) return { owns: [{ on }], wants: factsOf(on, completed(entries, base ?? baseAsFound(acl))) };
  const asked = askedBy(declared, context);
  // A walk replaces an entry, and cannot add to it.
  const exact = Object.keys(asked).filter((tag) => recursive || !addsUp(tag, asked));
  return {
    owns: atLeast ? [] : exact.map((tag) => ({ on, to: entryRef(tag) })),
    wants: factsOf(on, { ...shareOfMasks(asked, acl), ...asked }),
  };
}

/** The part of each mask that is there for these entries' sake, so that its going with them is no surprise. */
function shareOfMasks(asked: Acl, live: Acl): Acl {
  const shares = SCOPES.flatMap((scope) => {
    const [ours, held] = [part(asked, scope), part(live, scope)];
    const share = (held[MASK] ?? 0) & unionOf({ [GROUP]: held[GROUP] ?? 0, ...ours });
    return hasNamed(ours) && MASK in held ? [[inScope(scope, MASK), share]] : [];
  });
  return Object.fromEntries(shares);
}

function entityOf(declared: Declaration, { implied }: AdlsContext): WantedEntity | undefined {
  const { kind, at, owner, group, properties, encryptionScope } = declared;
  const given = Object.entries({ owner, group, properties, encryptionScope });
  const settings = Object.fromEntries(
    given.filter((pair): pair is [string, string] => pair[1] !== undefined),
  );
  const borrowed = kind === "acl" || kind === "traverse";
  if (borrowed && Object.keys(settings).length === 0) return undefined;
  return { ref: pathRef(at), settings, tenure: borrowed ? "borrowed" : implied ? "adopted" : "owned" };
}

function obstacleTo(declared: Declaration, context: AdlsContext): Fault | undefined {
  const { kind, at, entries } = declared;
  const name = nameOf(pathRef(at));
  if (!context.hierarchical && needsHierarchy(declared)) {
    return new Fault(
      `The storage account ${at.account} has no hierarchical namespace`,
      "Without one there are no directories, owners or ACLs. Remove ace, owner and group, or use an account with is_hns_enabled.",
      { at: ["grants"] },
    );
  }
  if (!context.exists && (kind === "acl" || kind === "traverse")) {
    return new Fault(
      `${name} does not exist`,
      "Only its ACL is declared here. Create it first, or correct the path.",
      {
        kind: "missing-object",
        at: ["subject"],
      },
    );
  }
  if (context.kind === "file" && !isEmpty(part(entries ?? {}, "default"))) {
    return new Fault(`${name} is a file`, "Only a directory has a default ACL. Remove the default entries.", {
      at: ["grants"],
    });
  }
  return undefined;
}

function unreachable(
  { kind, at, entries = {}, traverse, inTree }: Declaration,
  { ancestors = [] }: AdlsContext,
): Notice[] {
  if (traverse || inTree || kind === "traverse") return [];
  const blocked = granteesOf(part(entries, "access")).flatMap((tag) =>
    ancestors
      .filter((above) => !routeOf(granteeOf(tag), BITS.x, above))
      .map(({ path }) => `${tag} on /${path}`),
  );
  if (blocked.length === 0) return [];
  const detail =
    `Reaching ${nameOf(pathRef(at))} takes --x on every directory above it. As things stand, that is missing for:` +
    `${bulleted(blocked)}\nUnless a role, a group or another grant gives it, add it there, or set traverse on a grantwise_adls_acl or a policy's line.`;
  return [{ summary: "A grant cannot be reached", detail, at: ["grants"] }];
}

function unknownParent({ kind, at, whole }: Declaration, { exists, ancestors }: AdlsContext): Notice[] {
  if (kind !== "directory" || exists || !whole || !ancestors || ancestors.length === ancestorsOf(at).length)
    return [];
  const detail = `Whatever ${nameOf(pathRef(at))} inherits from it and does not declare is removed, and the apply names it. To keep that, set authoritative = false.`;
  return [{ summary: "The parent directory does not exist yet", detail, at: ["grants"] }];
}
