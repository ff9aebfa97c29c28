import { Fault, MissingGrantee, type Notice } from "../../engine/fault.ts";
import { type Fact, fact, type Ref } from "../../engine/model.ts";
import type { Claim } from "../../engine/platform.ts";
import type { Live, MysqlContext } from "./context.ts";
import type { Declaration, PrivilegesDeclaration, RolesDeclaration } from "./declaration.ts";
import { resolveDatabase, resolveRole, resolveUser } from "./entities.ts";
import { defaultRolesHidden } from "./errors.ts";
import { absence, exists } from "./existence.ts";
import {
  accountRef,
  DEFAULT_ROLE,
  grantOption,
  hasOwnOption,
  MEMBER,
  optionOf,
  sqlOf,
  targetRef,
} from "./model.ts";
import { splitAccount } from "./names.ts";
import { ALL, canonicalPrivilege, GRANT_OPTION, notAtLevel, STATIC_PRIVILEGES } from "./privileges.ts";

export function resolve(declared: Declaration, live: Live): Claim {
  switch (declared.kind) {
    case "privileges":
      return resolvePrivileges(declared, live);
    case "roles":
    case "default-roles":
      return resolveRoles(declared, live);
    case "user":
    case "password":
      return resolveUser(declared, live);
    case "role":
      return resolveRole(declared, live);
    case "database":
      return resolveDatabase(declared, live);
  }
}

function resolvePrivileges(declared: PrivilegesDeclaration, live: Live): Claim {
  const { server } = live.context;
  const { target, privileges } = declared;
  const to = accountRef(server, declared.grantee);
  const on = targetRef(server, target);
  const dynamic = target.level === "global" ? server.dynamicPrivileges : [];
  const all = [...STATIC_PRIVILEGES[server.flavor][target.level], ...dynamic];

  const listed = privileges.filter(({ name }) => name !== GRANT_OPTION);
  const held = listed.flatMap(({ name, column }) =>
    (name === ALL ? all : [canonicalPrivilege(name, server.flavor)]).map((each) =>
      fact(on, to, each, { column }),
    ),
  );
  const optionListed = listed.length < privileges.length;
  const options: Fact[] = [];
  if (declared.grantable || optionListed) {
    options.push(...held.filter((each) => hasOwnOption(server, each)).map(optionOf));
    // WITH GRANT OPTION on dynamic privileges alone leaves the account's own flag off.
    const needsFlag = optionListed || held.length === 0 || options.length < held.length;
    if (needsFlag && target.level !== "proxy") options.push(grantOption(on, to));
  }

  const isNew = [...held, ...options].some((each) => !live.facts.has(each));
  const unknown = held.find((each) => !all.includes(each.name) && !live.facts.has(each));
  return {
    subject: `the privileges of ${sqlOf(to)} on ${sqlOf(on)}`,
    owns: declared.authoritative ? [{ on, to }] : [],
    wants: [...held, ...options],
    orphaned: !exists(to, live),
    obstacle: unknown
      ? notAtLevel(unknown.name, target.level, all)
      : ((isNew ? garbledRoutine(on, to) : undefined) ?? absence(to, "grantee", live)),
    notices: server.partialRevokes && on.kind === "database" ? literalPattern(on) : [],
  };
}

/** Seen on MySQL 8.0 to 9.6 and MariaDB 10.11, which write these names to `procs_priv` as if they were Latin-1. */
function garbledRoutine(on: Ref, to: Ref): Fault | undefined {
  const isRoutine = on.kind === "procedure" || on.kind === "function";
  const name = isRoutine ? [...to.path, ...on.path].find((part) => /\P{ASCII}/u.test(part)) : undefined;
  if (name === undefined) return undefined;
  return new Fault(
    `A grant on a routine cannot name ${JSON.stringify(name)}`,
    "The server garbles all but ASCII when it stores one, so the grant would end at its next restart. " +
      "Grant on the whole database, or through a role whose name is ASCII.",
    { at: [to.path.includes(name) ? "grantee" : "object"] },
  );
}

function literalPattern(database: Ref): Notice[] {
  if (!/[%\\]/.test(database.path[0] ?? "")) return [];
  const detail = `With partial_revokes on, % and \\ are ordinary characters, so ${sqlOf(database)} opens only a database of exactly that name.`;
  return [{ summary: "This server does not read database patterns", detail, at: ["database"] }];
}

function resolveRoles(declared: RolesDeclaration, live: Live): Claim {
  const { server } = live.context;
  const to = accountRef(server, declared.grantee);
  const name = declared.kind === "roles" ? MEMBER : DEFAULT_ROLE;
  if (name === DEFAULT_ROLE && !live.context.seesDefaultRoles) throw defaultRolesHidden(server);
  const edges = declared.roles.map((role) => fact(roleRef(role, live), to, name));
  const lacking = edges.filter((edge) => !live.facts.has(edge));
  // MariaDB makes a role's creator its administrator, unasked.
  const isCreators = (edge: Fact): boolean =>
    server.flavor === "mariadb" &&
    name === MEMBER &&
    to.key === server.caller.key &&
    live.facts.has(optionOf(edge));

  const obstacles = [
    name === DEFAULT_ROLE && server.flavor === "mariadb" && edges.length > 1 ? oneDefaultRole(to) : undefined,
    absence(to, "grantee", live),
    ...lacking.map(
      ({ on }) =>
        absence(on, "roles", live) ?? (name === DEFAULT_ROLE ? notGranted(on, to, live) : undefined),
    ),
  ];
  return {
    subject: `the ${name === MEMBER ? "roles" : "default roles"} of ${sqlOf(to)}`,
    owns: declared.authoritative ? [{ to, only: (held) => held.name === name && !isCreators(held) }] : [],
    wants: declared.grantable ? [...edges, ...edges.map(optionOf)] : edges,
    orphaned: !exists(to, live),
    obstacle: obstacles.find((obstacle) => obstacle),
  };
}

/** What a name in a list of roles may mean. MySQL can grant any account as a role, so it may have a host. */
export function roleCandidates(name: string, server: MysqlContext["server"]): [Ref, ...Ref[]] {
  const bare = accountRef(server, { user: name, host: null });
  const hosted = server.flavor === "mysql" && splitAccount(name);
  return hosted ? [bare, accountRef(server, { user: hosted.user, host: hosted.host.toLowerCase() })] : [bare];
}

function roleRef(name: string, live: Live): Ref {
  const candidates = roleCandidates(name, live.context.server);
  return candidates.find((candidate) => exists(candidate, live)) ?? candidates[0];
}

function notGranted(role: Ref, to: Ref, { facts, context }: Live): Fault | undefined {
  if (
    facts.has(fact(role, to, MEMBER)) ||
    context.server.mandatoryRoles.some(({ key }) => key === role.key)
  ) {
    return undefined;
  }
  return new MissingGrantee(sqlOf(role) + sqlOf(to), "A default role must be granted first.", {
    summary: `${sqlOf(to)} has not been granted ${sqlOf(role)}`,
    at: ["roles"],
  });
}

export function oneDefaultRole(account: Ref): Fault {
  return new Fault(
    "MariaDB allows one default role",
    `${sqlOf(account)} would have several. Grant them to one role, and make that the default.`,
    { at: ["roles"] },
  );
}
