import { type ApiError, denied } from "../errors.ts";
import type { Caller } from "../identity/directory.ts";
import { inheritance, type Securable } from "./metastore.ts";
import { ALL, BEYOND_ALL, type SecurableKind, title } from "./securable-types.ts";

const USE: Partial<Record<SecurableKind, string>> = { catalog: "USE_CATALOG", schema: "USE_SCHEMA" };

export function owns(caller: Caller, { owner }: Securable): boolean {
  return owner !== undefined && caller.identities.has(owner);
}

/** Why the caller may not change the securable's grants, if it may not. */
export function refusalToAlter(caller: Caller, securable: Securable): ApiError | undefined {
  if (securable.kind === "share") {
    return (
      refusalOnShare(caller, securable, "USE_SHARE") ??
      refusalOnShare(caller, securable, "SET_SHARE_PERMISSION")
    );
  }
  return presides(caller, securable) ? undefined : refusalToUse(caller, securable, "MANAGE");
}

/** Why the caller may not see everyone's grants, if it may not. */
export function refusalToInspect(caller: Caller, securable: Securable): ApiError | undefined {
  if (securable.kind === "share") return refusalOnShare(caller, securable, "USE_SHARE");
  return refusalToUse(caller, securable, "READ_METADATA") && refusalToAlter(caller, securable);
}

/** Why the caller may not see the securable itself, if it may not. */
export function refusalToSee(caller: Caller, securable: Securable): ApiError | undefined {
  const { kind, parent } = securable;
  if (!parent || presides(caller, securable) || holds(caller, securable, "BROWSE")) return undefined;
  if (kind === "share" || kind === "recipient" || kind === "provider") {
    return refusalOnShare(caller, securable, `USE_${kind.toUpperCase()}`);
  }
  const anyUse = (privileges: ReadonlySet<string>): boolean =>
    [...privileges].some((privilege) => privilege !== USE.catalog && privilege !== USE.schema);
  const related = USE[kind] !== undefined || granted(caller, securable, anyUse);
  return refusalOnTheWay(caller, securable) ?? (related ? undefined : lacking("any privileges", securable));
}

export function lacking(privilege: string, securable: Securable): ApiError {
  const what = `${title(securable.kind)} '${securable.name}'`;
  return denied(`User does not have ${privilege.replaceAll("_", " ")} on ${what}.`);
}

/** Owns it or something around it. The metastore's owner is the metastore admin. */
export function presides(caller: Caller, securable: Securable): boolean {
  return owns(caller, securable) || (securable.parent !== undefined && presides(caller, securable.parent));
}

function refusalToUse(caller: Caller, securable: Securable, privilege: string): ApiError | undefined {
  return holds(caller, securable, privilege)
    ? refusalOnTheWay(caller, securable)
    : lacking(privilege, securable);
}

/** No privilege works without USE_CATALOG and USE_SCHEMA on the way down, the securable itself included. */
function refusalOnTheWay(caller: Caller, securable: Securable): ApiError | undefined {
  for (const step of inheritance(securable).reverse()) {
    const privilege = USE[step.kind];
    if (privilege && !holds(caller, step, privilege)) return lacking(privilege, step);
  }
  return undefined;
}

/** Delta Sharing is governed by privileges on the metastore. */
function refusalOnShare(caller: Caller, securable: Securable, privilege: string): ApiError | undefined {
  const metastore = securable.parent ?? securable;
  return owns(caller, securable) || holds(caller, metastore, privilege)
    ? undefined
    : lacking(privilege, metastore);
}

function holds(caller: Caller, securable: Securable, privilege: string): boolean {
  const gives = (privileges: ReadonlySet<string>): boolean =>
    privileges.has(privilege) || (privileges.has(ALL) && !BEYOND_ALL.has(privilege));
  return owns(caller, securable) || granted(caller, securable, gives);
}

function granted(
  caller: Caller,
  securable: Securable,
  gives: (privileges: ReadonlySet<string>) => boolean,
): boolean {
  for (const { grants } of inheritance(securable)) {
    for (const identity of caller.identities) {
      const privileges = grants.current.get(identity);
      if (privileges && gives(privileges)) return true;
    }
  }
  return false;
}
