import { Fault } from "../../../engine/fault.ts";
import { ref } from "../../../engine/model.ts";
import type { MysqlContext } from "../../../platforms/mysql/context.ts";
import type { Declaration } from "../../../platforms/mysql/declaration.ts";
import { mysql } from "../../../platforms/mysql/index.ts";
import { splitAccount } from "../../../platforms/mysql/names.ts";
import { plainNameOf } from "../../../platforms/mysql/patterns.ts";
import type { Dialect } from "../../dialect.ts";
import { accountDeclaration, declarationsOf } from "./declare.ts";

/** The accounts of the servers themselves, of Debian's packages, and of RDS, Aurora, Azure and Cloud SQL. */
const RESERVED =
  /^(root|PUBLIC|mysql(\.\w+)?|mariadb\.sys|debian-sys-maint|rds(admin|repladmin\w*|proxyadmin|_superuser_role)|AWS_\w+_ACCESS|azure_superuser|cloudsql\w+)$/;

/** What is wrong here is wrong on every server. */
const ANY_SERVER = { flavor: "mariadb", partialRevokes: true } as const;

function withLowerHost(text: string): string {
  const account = splitAccount(text);
  if (account) return `${account.user}@${account.host.toLowerCase()}`;
  return text.toUpperCase() === "PUBLIC" ? "PUBLIC" : text;
}

export const dialect: Dialect<Declaration, MysqlContext, typeof mysql.settings> = {
  entry: mysql,
  kinds: {
    global: { description: "The server's own level, *.*.", parts: [] },
    database: { description: "A database. _ and % are plain characters.", parts: ["database"] },
    database_pattern: {
      description: "A wildcard row, in which _ and % match as in LIKE.",
      parts: ["pattern"],
    },
    table: { description: "A table or a view.", parts: ["database", "table"] },
    procedure: { description: "A stored procedure.", parts: ["database", "procedure"] },
    function: { description: "A stored function.", parts: ["database", "function"] },
    proxy: { description: "An account to act as.", parts: ["user@host"] },
    role: { description: "The memberships of a role.", parts: ["role"] },
  },
  options: {
    grantable: {
      type: "flag",
      extends: true,
      description: "WITH GRANT OPTION, or WITH ADMIN OPTION for roles.",
    },
    default: { type: "flag", extends: true, description: "These roles are active from login." },
  },
  loginOptions: {
    locked: { type: "flag", description: "The account cannot log in." },
    plugin: {
      type: "text",
      description: "A plugin that needs no password, such as AWSAuthenticationPlugin.",
    },
    require: {
      type: "text",
      description: "The TLS requirement: NONE, SSL, X509, or SUBJECT, ISSUER and CIPHER.",
    },
  },

  principal: withLowerHost,
  aliases: (principal) => [splitAccount(principal)?.user ?? principal],
  isReserved: (principal) => RESERVED.test(splitAccount(principal)?.user ?? principal),

  normalize(kind, path) {
    if (kind === "proxy") return path.map((name) => withLowerHost(name.includes("@") ? name : `${name}@%`));
    const isRoutine = kind === "procedure" || kind === "function";
    return path.map((part, index) => (isRoutine && index === 1 ? part.toLowerCase() : part));
  },
  parents({ kind, path: [database = "", name] }) {
    // GRANT ON my_db.* makes a wildcard row, though it is nearly always meant for the one database.
    if (kind === "database_pattern") return [ref("database", plainNameOf(database))];
    return name === undefined ? [] : [ref("database", database)];
  },

  check: (grant) => void declarationsOf(grant, ANY_SERVER),
  checkAccount(account) {
    if (account.kind === "login" && !account.name.includes("@")) {
      throw new Fault(`The login ${account.name} has no host`, `Write ${account.name}@% for any host.`);
    }
    accountDeclaration(account, ANY_SERVER, false);
  },
  connect: async (platform, settings, signal) =>
    (await import("./site.ts")).connect(platform, settings, signal),
};
