import { type Fact, fact, type Ref, ref } from "../../engine/model.ts";
import type { Server } from "./context.ts";
import type { AccountName, Target } from "./declaration.ts";
import { quoteName } from "./names.ts";
import { GRANT_OPTION, PROXY, STATIC_PRIVILEGES } from "./privileges.ts";

/** The names of the facts that are held on a role. The option of `MEMBER` is ADMIN OPTION. */
export const MEMBER = "ROLE";
export const DEFAULT_ROLE = "DEFAULT ROLE";

export const GLOBAL: Ref = ref("global");
export const PUBLIC: Ref = ref("role", "PUBLIC");

type Dialect = Pick<Server, "flavor" | "foldsNames">;

/** An account as the grant tables have it. There, MariaDB's roles are the ones with an empty host. */
export function storedAccount({ flavor }: Pick<Server, "flavor">, user: string, host: string): Ref {
  return flavor === "mariadb" && host === "" ? ref("role", user) : ref("account", user, host.toLowerCase());
}

export function accountRef({ flavor }: Pick<Server, "flavor">, { user, host }: AccountName): Ref {
  if (flavor === "mysql") return ref("account", user, host ?? "%");
  if (host !== null) return ref("account", user, host || "%");
  return user.toUpperCase() === "PUBLIC" ? PUBLIC : ref("role", user);
}

export function databaseRef({ foldsNames }: Dialect, name: string): Ref {
  return ref("database", foldsNames ? name.toLowerCase() : name);
}

export function targetRef(dialect: Dialect, target: Target): Ref {
  switch (target.level) {
    case "global":
      return GLOBAL;
    case "proxy":
      return ref("proxy", target.account.user, target.account.host ?? "%");
    case "database":
      return databaseRef(dialect, target.database);
    default: {
      const folds = dialect.foldsNames || target.level !== "table";
      const name = folds ? target.name.toLowerCase() : target.name;
      return ref(target.level, ...databaseRef(dialect, target.database).path, name);
    }
  }
}

/** One flag for all that an account holds on an object, but for dynamic privileges and PROXY. */
export function grantOption(on: Ref, to: Ref): Fact {
  return fact(on, to, GRANT_OPTION, { option: true });
}

export function optionOf({ on, to, name }: Fact): Fact {
  return fact(on, to, name, { option: true });
}

export function withoutOption({ on, to, name }: Fact): Fact {
  return fact(on, to, name);
}

export function isAboutRole({ name }: Fact): boolean {
  return name === MEMBER || name === DEFAULT_ROLE;
}

export function isDynamic(
  { flavor }: Pick<Server, "flavor">,
  { on, name }: Pick<Fact, "on" | "name">,
): boolean {
  const isStatic = name === GRANT_OPTION || STATIC_PRIVILEGES.mysql.global.includes(name);
  return flavor === "mysql" && on.kind === "global" && !isStatic;
}

/** Whether a privilege has an option of its own, in place of its object's. */
export function hasOwnOption(server: Pick<Server, "flavor">, privilege: Pick<Fact, "on" | "name">): boolean {
  return privilege.name === PROXY || isDynamic(server, privilege);
}

/** An account, or what follows ON. It is valid SQL in any `sql_mode`. */
export function sqlOf({ kind, path }: Ref): string {
  const names = path.map(quoteName);
  switch (kind) {
    case "global":
      return "*.*";
    case "database":
      return `${names[0]}.*`;
    case "table":
      return names.join(".");
    case "procedure":
    case "function":
      return `${kind.toUpperCase()} ${names.join(".")}`;
    default:
      return names.join("@");
  }
}

/** A role as a declaration names it: bare, unless it has a host of its own. */
export function roleText({ path: [name = "", host = "%"] }: Ref): string {
  return host === "%" ? name : `${name}@${host}`;
}
