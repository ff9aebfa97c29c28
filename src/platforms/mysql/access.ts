import type { Facts } from "../../engine/fact-set.ts";
import { type Fact, fact, type Ref, ref } from "../../engine/model.ts";
import { isRestricted, type MysqlContext } from "./context.ts";
import { DEFAULT_ROLE, GLOBAL, isDynamic, MEMBER, optionOf } from "./model.ts";
import { matchesPattern, specificity } from "./patterns.ts";
import { GRANT_OPTION, PROXY } from "./privileges.ts";

const EVERY_ACCOUNT = [ref("proxy", "", ""), ref("proxy", "", "%")];

export function rolesOf(account: Ref, facts: Facts): Ref[] {
  return facts
    .within({ to: account, only: (held) => held.name === MEMBER && !held.option })
    .map(({ on }) => on);
}

/** Some accounts, and every role that they have been granted, however deep. */
export function withRoles(accounts: readonly Ref[], facts: Facts): Ref[] {
  const found = new Map(accounts.map((account) => [account.key, account]));
  for (const account of found.values()) for (const role of rolesOf(account, facts)) found.set(role.key, role);
  return [...found.values()];
}

/** Database rows do not add up: only the most specific one that matches counts. */
function rowFor(holder: Ref, database: string, facts: Facts, { server }: MysqlContext): Ref | undefined {
  const patternOf = ({ on }: Fact): string => on.path[0] ?? "";
  const matches = (row: Fact): boolean =>
    row.on.kind === "database" &&
    (patternOf(row) === database || (!server.partialRevokes && matchesPattern(patternOf(row), database)));
  const rows = facts.within({ to: holder, only: matches });
  return rows.sort((a, b) => specificity(patternOf(b)) - specificity(patternOf(a)))[0]?.on;
}

/** Those of a holder's own grants that count for an object: on it, on its columns, or at a wider level. */
export function grantsReaching(on: Ref, to: Ref, facts: Facts, context: MysqlContext): Fact[] {
  const [database] = on.path;
  const global = facts.within({ on: GLOBAL, to });
  if (database === undefined) return global;
  const row = rowFor(to, database, facts, context);
  return [
    ...global.filter(({ name }) => !isRestricted(context, to, name, database)),
    ...(row ? facts.within({ on: row, to }) : []),
    ...(on.kind === "database" ? [] : facts.within({ on, to })),
  ];
}

/** What an account can do in a new session, given some facts. */
export class Powers {
  readonly #account: Ref;
  readonly #facts: Facts;
  readonly #context: MysqlContext;
  /** The account and its active roles. */
  readonly holders: readonly Ref[];

  constructor(account: Ref, facts: Facts, context: MysqlContext) {
    this.#account = account;
    this.#facts = facts;
    this.#context = context;
    const { activates, mandatoryRoles } = context.server;
    const granted = [...rolesOf(account, facts), ...mandatoryRoles];
    const active = granted.filter(
      (role) => activates === "all" || facts.has(fact(role, account, DEFAULT_ROLE)),
    );
    this.holders = [
      account,
      ...withRoles(activates === "none" ? active : [...active, ...mandatoryRoles], facts),
    ];
  }

  /** Whether a privilege reaches an object, from there or from a wider level. */
  holds(name: string, on: Ref = GLOBAL, column?: string): boolean {
    const option = name === GRANT_OPTION;
    const gives = (held: Fact): boolean =>
      held.name === name && held.option === option && (held.column ?? column) === column;
    return this.holders.some((holder) => grantsReaching(on, holder, this.#facts, this.#context).some(gives));
  }

  /** The server lists a database to whoever has any privilege that could reach into it. */
  sees({ path: [database = ""] }: Ref): boolean {
    return this.holders.some(
      (to) =>
        rowFor(to, database, this.#facts, this.#context) !== undefined ||
        this.#facts.within({ to }).some(({ on, name }) => {
          if (on.kind !== "global") return on.kind === "table" && on.path[0] === database;
          return (
            /^(SHOW DATABASES|SELECT|CREATE|DROP|ALTER)$/.test(name) &&
            this.holds(name, ref("database", database))
          );
        }),
    );
  }

  /** Granting and revoking take the same rights. */
  mayGrant(wanted: Fact): boolean {
    const { server } = this.#context;
    const { on, to, name, column } = wanted;
    const administers = (what: Ref): boolean =>
      this.holders.some((holder) => this.#facts.has(optionOf(fact(what, holder, name))));
    if (name === DEFAULT_ROLE) return to.key === this.#account.key || this.holds("CREATE USER");
    if (name === PROXY) return [on, ...EVERY_ACCOUNT].some(administers);
    if (name === MEMBER) {
      return (
        administers(on) || (server.flavor === "mysql" && (this.holds("ROLE_ADMIN") || this.holds("SUPER")))
      );
    }
    if (!isDynamic(server, wanted)) return this.holds(GRANT_OPTION, on) && this.holds(name, on, column);
    // The account's own flag is enough for any dynamic privilege, but SYSTEM_USER shields whoever has it.
    return administers(GLOBAL) || (this.holds(GRANT_OPTION) && (name !== "SYSTEM_USER" || this.holds(name)));
  }
}
