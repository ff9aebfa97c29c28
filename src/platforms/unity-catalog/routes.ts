import type { Directory } from "../../connect/databricks/directory.ts";
import { getOrCreate } from "../../engine/collections.ts";
import type { Facts } from "../../engine/fact-set.ts";
import type { Ref } from "../../engine/model.ts";
import { gives } from "./access.ts";
import { securableName } from "./describe.ts";
import { EVERYONE, principalRef, spellingOf, unitOf } from "./model.ts";
import { ALL, BROWSE, MANAGE, USE_CATALOG, USE_SCHEMA } from "./privileges.ts";
import { containersOf, SECURABLE_TYPES, type Securable, type SecurableType } from "./securables.ts";

/** What is known of one securable. */
export interface Level {
  readonly securable: Securable;
  readonly facts: Facts;
  readonly owner: Ref | undefined;
}

/** One privilege, as a grant or an ownership gives it to its holder. */
export interface Holding {
  readonly holder: Ref;
  readonly privilege: string;
  readonly on: Securable;
  readonly isOwner: boolean;
}

/** Somebody who acts as a holder: the holder itself, or a member of it by way of some groups. */
export interface Actor {
  readonly principal: Ref;
  readonly groups: readonly string[];
  readonly active: boolean;
}

const USE: Partial<Record<SecurableType, string>> = { catalog: USE_CATALOG, schema: USE_SCHEMA };

/** Who comes by what: inheritance, ownership, groups, and the USE privileges on the way. It is pure. */
export class Routes {
  readonly #levels: ReadonlyMap<string, Level>;
  readonly #directory: Pick<Directory, "membersOf">;
  readonly #actors = new Map<string, readonly Actor[]>();
  readonly #users = new Map<string, ReadonlySet<string>>();

  constructor(levels: readonly Level[], directory: Pick<Directory, "membersOf">) {
    this.#levels = new Map(levels.map((level) => [unitOf(level.securable), level]));
    this.#directory = directory;
  }

  /** What is granted on the securable itself, and what its owner has. */
  direct(on: Securable): Holding[] {
    const { facts, owner } = this.#levels.get(unitOf(on)) ?? {};
    const granted = facts?.within({}) ?? [];
    const owned = on.type === "metastore" ? [MANAGE] : [ALL, MANAGE];
    return [
      ...granted.map(({ to, name }) => ({ holder: to, privilege: name, on, isOwner: false })),
      ...(owner ? owned.map((privilege) => ({ holder: owner, privilege, on, isOwner: true })) : []),
    ];
  }

  /** What one above it passes down. An owner passes down only the right to manage, and a metastore nothing else. */
  passedDown(from: Securable, to: Securable): Holding[] {
    const knows = ({ type }: Securable, name: string): boolean =>
      SECURABLE_TYPES[type].privileges?.includes(name) ?? false;
    return this.direct(from).filter(({ privilege, isOwner }) =>
      isOwner
        ? privilege === MANAGE
        : from.type !== "metastore" && (knows(to, privilege) || !knows(from, privilege)),
    );
  }

  actors(holder: Ref): readonly Actor[] {
    return getOrCreate(this.#actors, holder.key, () => [
      { principal: holder, groups: [], active: holder.kind !== "deleted" },
      // A group's name may look like a login's.
      ...(holder.kind === "recipient" ? [] : this.#directory.membersOf(spellingOf(holder))).map(
        ({ member: { name, active }, via }) => ({ principal: principalRef(name), groups: via, active }),
      ),
    ]);
  }

  /** The USE privileges without which a holding does nothing on a securable, and that a principal is not seen to have. */
  needs(principal: Ref, { privilege, isOwner }: Holding, at: Securable): string[] {
    if (privilege === BROWSE || (isOwner && privilege === MANAGE)) return [];
    return [at, ...containersOf(at)].reverse().flatMap((step) => {
      const use = USE[step.type];
      const users = use && this.#usersOf(step, use);
      if (!users || users.has(principal.key) || users.has(EVERYONE.key)) return [];
      return `${use} on ${securableName(step)}`;
    });
  }

  #usersOf(step: Securable, use: string): ReadonlySet<string> {
    return getOrCreate(this.#users, unitOf(step), () => {
      const inherited = containersOf(step).flatMap((container) => this.passedDown(container, step));
      const holdings = [...this.direct(step), ...inherited].filter(({ privilege }) => gives(privilege, use));
      return new Set(
        holdings.flatMap(({ holder }) => this.actors(holder)).map(({ principal }) => principal.key),
      );
    });
  }
}
