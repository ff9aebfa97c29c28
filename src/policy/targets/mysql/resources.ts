import type { Server } from "../../../platforms/mysql/context.ts";
import { grantImportId } from "../../../platforms/mysql/import-id.ts";
import { splitAccount } from "../../../platforms/mysql/names.ts";
import type { Account, Entry, ResourceId } from "../../dialect.ts";
import { accountName, targetOf } from "./names.ts";

export function resources(
  entries: readonly Entry[],
  accounts: readonly Account[],
  server: Server,
): ResourceId[] {
  return [
    ...accounts.map(({ kind, name }) =>
      kind === "role"
        ? { type: "mysql_role", id: splitAccount(name)?.user ?? name }
        : { type: "mysql_user", id: name },
    ),
    ...entries.map((entry) =>
      entry.options?.default
        ? { type: "mysql_default_roles", id: entry.to }
        : { type: "mysql_grant", id: grantId(entry, server) },
    ),
  ];
}

function grantId({ to, on }: Entry, server: Server): string {
  return grantImportId(accountName(to, server), on.kind === "role" ? "roles" : targetOf(on, server));
}
