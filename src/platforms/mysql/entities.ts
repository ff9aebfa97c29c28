import { Fault } from "../../engine/fault.ts";
import type { Ref, WantedEntity } from "../../engine/model.ts";
import type { Claim } from "../../engine/platform.ts";
import { Powers } from "./access.ts";
import type { Live, Server } from "./context.ts";
import type { DatabaseDeclaration, RoleDeclaration, UserDeclaration } from "./declaration.ts";
import { nameOf } from "./describe.ts";
import { absence, exists } from "./existence.ts";
import { accountRef, databaseRef, PUBLIC, sqlOf } from "./model.ts";
import { PASSWORD_PLUGINS } from "./names.ts";

const LONGEST_MYSQL_USER = 32;
const LONGEST_MYSQL_PASSWORD = 256;

function claimTo(subject: string, entity: WantedEntity, obstacle?: Fault): Claim {
  return { subject, owns: [], wants: [], entity, obstacle };
}

function defined(values: object): Record<string, string> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
}

/** Whether an empty password would log in, were the account not locked. */
function isOpen(account: Ref, { entities }: Live): boolean {
  const { password, plugin = "" } = entities?.get(account.key)?.settings ?? {};
  return password === "none" && PASSWORD_PLUGINS.includes(plugin);
}

export function resolveUser(declared: UserDeclaration, live: Live): Claim {
  const { server } = live.context;
  const { kind, settings, credentials, entra } = declared;
  const ref = accountRef(server, declared.account);
  const identity =
    entra && !exists(ref, live) ? { entraType: entra.type, entraIdentity: entra.identity } : {};
  const restored = isOpen(ref, live) ? { password: declared.standingPassword } : {};
  const secrets = defined({ ...restored, ...credentials, ...identity });
  if (kind === "password") {
    const obstacle = lacking(declared, server) ?? absence(ref, "subject", live);
    return claimTo(
      `the password of ${sqlOf(ref)}`,
      { ref, tenure: "borrowed", settings: {}, secrets },
      obstacle,
    );
  }
  const subject = `the account ${sqlOf(ref)}${entra ? ` of the Entra ${entra.type} ${entra.identity}` : ""}`;
  const entity = { ref, tenure: "owned", settings: defined(settings), secrets } as const;
  return claimTo(subject, entity, tooLong(ref, server) ?? lacking(declared, server));
}

/** What one flavour has and the other has not. */
function lacking({ settings, credentials }: UserDeclaration, { flavor, version }: Server): Fault | undefined {
  if (flavor === "mysql" && settings.max_statement_time !== undefined) {
    return new Fault(
      "Only MariaDB limits an account's statement time",
      `This is MySQL ${version}. Remove the limit.`,
      {
        at: ["max_statement_time"],
      },
    );
  }
  if (flavor === "mysql" && Buffer.byteLength(credentials?.password ?? "") > LONGEST_MYSQL_PASSWORD) {
    return new Fault("The password is too long", `MySQL allows ${LONGEST_MYSQL_PASSWORD} bytes.`, {
      at: ["subject"],
    });
  }
  if (flavor === "mariadb" && credentials?.oldPassword) {
    return new Fault("MariaDB keeps no second password", "Remove the argument.", {
      at: [`${credentials.oldPassword}_old_password`],
    });
  }
  return undefined;
}

function tooLong(account: Ref, { flavor }: Server): Fault | undefined {
  if (flavor !== "mysql" || (account.path[0] ?? "").length <= LONGEST_MYSQL_USER) return undefined;
  return new Fault(`${sqlOf(account)} is too long a name`, `MySQL allows ${LONGEST_MYSQL_USER} characters.`, {
    at: ["subject"],
  });
}

export function resolveRole({ name }: RoleDeclaration, live: Live): Claim {
  const { server } = live.context;
  const ref = accountRef(server, { user: name, host: null });
  // MySQL has no mark of a role but its lock. One that somebody has since given a password is left as it is.
  const lock = ref.kind === "account" && isOpen(ref, live) ? { locked: "yes" } : {};
  const settings = defined(exists(ref, live) ? lock : { role: "yes" });
  const obstacle =
    ref.key === PUBLIC.key
      ? new Fault("PUBLIC is built in", "Grant to it without declaring it.", { at: ["subject"] })
      : tooLong(ref, server);
  return claimTo(`the role ${sqlOf(ref)}`, { ref, tenure: "owned", settings }, obstacle);
}

export function resolveDatabase({ name, charset, collation }: DatabaseDeclaration, live: Live): Claim {
  const { server } = live.context;
  const ref = databaseRef(server, name);
  if (!live.entities?.has(ref.key) && !new Powers(server.caller, live.facts, live.context).sees(ref)) {
    throw new Fault(
      `${sqlOf(server.caller)} cannot tell whether a database exists`,
      `${nameOf(ref)} is hidden from it. Grant it SHOW DATABASES, or a privilege on that database.`,
      { at: ["subject"] },
    );
  }
  // MariaDB's newer collations may be named without their character set, and are stored with it.
  const qualified = collation?.startsWith("uca") && charset ? `${charset}_${collation}` : collation;
  const settings = defined({ charset, collation: qualified });
  return claimTo(nameOf(ref).replace("Database", "the database"), { ref, tenure: "owned", settings });
}
