import { uniqueBy } from "../../../engine/collections.ts";
import type { Ref } from "../../../engine/model.ts";
import type { Server } from "../context.ts";
import type { Declaration } from "../declaration.ts";
import { accountRef, databaseRef, targetRef } from "../model.ts";
import { roleCandidates } from "../resolve.ts";

/** The part of a server that some declarations need to have read. */
export interface Focus {
  /** Their grants are read. */
  readonly grantees: Ref[];
  /** Only whether they exist. */
  readonly roles: Ref[];
  /** They may be dropped, so whom they are granted to is read as well. */
  readonly entities: Ref[];
  /** Every account of their names is read, which takes a scan of all accounts. */
  readonly missing: Ref[];
  readonly databases: Ref[];
  /** Their columns' names are read. */
  readonly tables: Ref[];
}

export function focusOf(declarations: readonly Declaration[], server: Server): Focus {
  const focus: Focus = { grantees: [], roles: [], entities: [], missing: [], databases: [], tables: [] };
  for (const declared of declarations) {
    switch (declared.kind) {
      case "privileges":
        focus.grantees.push(accountRef(server, declared.grantee));
        if (declared.privileges.some(({ column }) => column))
          focus.tables.push(targetRef(server, declared.target));
        break;
      case "roles":
      case "default-roles":
        focus.grantees.push(accountRef(server, declared.grantee));
        focus.roles.push(...declared.roles.flatMap((role) => roleCandidates(role, server)));
        break;
      case "database":
        focus.databases.push(databaseRef(server, declared.name));
        break;
      default: {
        const account = accountRef(
          server,
          declared.kind === "role" ? { user: declared.name, host: null } : declared.account,
        );
        focus.grantees.push(account);
        focus.entities.push(account);
      }
    }
  }
  // Each grantee goes into several queries, and a policy names one many times.
  return { ...focus, grantees: uniqueBy(focus.grantees, ({ key }) => key) };
}
