import { getOrCreate, groupBy } from "../../engine/collections.ts";
import { FactSet, type Facts } from "../../engine/fact-set.ts";
import { type Fact, fact, type Ref, ref, type Scope } from "../../engine/model.ts";
import { type Catalog, type Securable, securable } from "./context.ts";
import { membership, OWNERSHIP, roleName, roleRef } from "./model.ts";
import { PUBLIC, unquoteName } from "./names.ts";
import { allPrivileges, LETTERS, PUBLIC_BY_DEFAULT } from "./privileges.ts";

/** What one grantor gave one grantee. */
export interface Entry {
  readonly grantee: string;
  readonly grantor: string;
  /** A letter for each privilege, with a star after those that may be passed on. */
  readonly letters: string;
  readonly column?: string;
}

const ITEM = /^((?:"[^"]*")+|[^=]*)=([^/]*)\/(.*)$/s;

export function parseItem(item: string, column?: string): Entry {
  const [, grantee = "", letters = "", grantor = ""] = ITEM.exec(item) ?? [];
  // Unlike SQL, an ACL keeps the letter case of a bare name.
  const nameIn = (text: string): string => (text.startsWith('"') ? unquoteName(text) : text);
  return { grantee: nameIn(grantee) || PUBLIC, grantor: nameIn(grantor), letters, column };
}

function builtIn({ ref, owner }: Securable, version: number): Entry[] {
  const kind = ref.kind === "defaults" ? (ref.path[3] ?? "") : ref.kind;
  const lettersOf = (names: readonly string[] = []): string => names.map((name) => LETTERS[name]).join("");
  return [
    { grantee: owner, grantor: owner, letters: lettersOf(allPrivileges(kind, version)) },
    { grantee: PUBLIC, grantor: owner, letters: lettersOf(PUBLIC_BY_DEFAULT[kind]) },
  ];
}

const parsed = new WeakMap<Securable, ReadonlyMap<string, readonly Entry[]>>();

/** An object's entries and those of its columns, by grantee. */
export function entriesOn(catalog: Catalog, on: Ref): ReadonlyMap<string, readonly Entry[]> {
  const object = securable(catalog, on);
  if (!object) return new Map();
  const known = parsed.get(object);
  if (known) return known;
  const own = object.acl?.map((item) => parseItem(item)) ?? builtIn(object, catalog.version);
  const ofColumns = Object.entries(object.columns ?? {}).flatMap(([column, acl]) =>
    acl.map((item) => parseItem(item, column)),
  );
  const entries = groupBy([...own, ...ofColumns], ({ grantee }) => grantee);
  parsed.set(object, entries);
  return entries;
}

export function factsOf(on: Ref, { grantee, letters, column }: Entry): Fact[] {
  const to = roleRef(grantee);
  return Object.entries(LETTERS).flatMap(([name, letter]) => {
    if (!letters.includes(letter)) return [];
    const options = letters.includes(`${letter}*`) ? [false, true] : [false];
    return options.map((option) => fact(on, to, name, { option, column }));
  });
}

/** A privilege is held if anybody gave it, and goes only when each of them has revoked it. */
export function grantorsOf(catalog: Catalog, { on, to, name, option, column }: Fact): string[] {
  const spelt = LETTERS[name] + (option ? "*" : "");
  return (entriesOn(catalog, on).get(roleName(to)) ?? [])
    .filter((entry) => entry.column === column && entry.letters.includes(spelt))
    .map(({ grantor }) => grantor);
}

/** The facts of a catalog. An ACL is parsed when it is first asked about, so a plan costs what it declares. */
export class CatalogFacts implements Facts {
  readonly #catalog: Catalog;
  /** Memberships and ownership, which are in no ACL. */
  readonly #ofRoles: FactSet;
  #objectsByGrantee: Map<string, Ref[]> | undefined;

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
    const rows = [...(catalog.isCluster ? catalog.memberships.values() : [])]
      .flat()
      .filter(({ asCreator }) => !asCreator);
    const owning = [...catalog.dependencies.values()].flat().filter(({ owns }) => owns);
    this.#ofRoles = new FactSet([
      ...rows.flatMap(({ role, member, admin }) => [
        membership(role, member),
        membership(role, member, admin),
      ]),
      ...owning.map(({ role, database }) => fact(ref("contents", database), roleRef(role), OWNERSHIP)),
    ]);
  }

  has(held: Fact): boolean {
    return this.#ofRoles.has(held) || grantorsOf(this.#catalog, held).length > 0;
  }

  within(scope: Scope): Fact[] {
    const grantee = scope.to && roleName(scope.to);
    const granted = (scope.on ? [scope.on] : this.#objectsOf(grantee)).flatMap((on) => {
      const all = entriesOn(this.#catalog, on);
      const entries = grantee === undefined ? [...all.values()].flat() : (all.get(grantee) ?? []);
      return entries.flatMap((entry) => factsOf(on, entry));
    });
    return [...new FactSet(granted).within({ only: scope.only }), ...this.#ofRoles.within(scope)];
  }

  #objectsOf(grantee: string | undefined): Ref[] {
    const { objects } = this.#catalog;
    if (grantee === undefined) return [...objects.values()].map(({ ref }) => ref);
    if (!this.#objectsByGrantee) {
      this.#objectsByGrantee = new Map();
      for (const { ref } of objects.values()) {
        for (const name of entriesOn(this.#catalog, ref).keys())
          getOrCreate(this.#objectsByGrantee, name, () => []).push(ref);
      }
    }
    return this.#objectsByGrantee.get(grantee) ?? [];
  }
}
