import { invalid, missing } from "../errors.ts";
import type { Grantee, Principal } from "../identity/directory.ts";
import { Replicated } from "../replicated.ts";
import { nameParts, type SecurableKind, securableTypes, title, urlType } from "./securable-types.ts";

/** Direct grants. A grantee with no privileges has no entry. */
export type Grants = Map<Grantee, ReadonlySet<string>>;

/** A securable is a grantee too, since a share is granted to recipients. Its name is the full name. */
export interface Securable extends Grantee {
  readonly kind: SecurableKind;
  readonly parent: Securable | undefined;
  readonly children: Set<Securable>;
  readonly grants: Replicated<Grants>;
  owner: Principal | undefined;
}

export const METASTORE_ID = "11111111-2222-4333-8444-555555555555";

export class Metastore {
  readonly root: Securable;
  /** Privileges that are stored under another name, by `<type> <name as sent>`. */
  readonly rewrites = new Map([
    ["catalog USAGE", "USE_CATALOG"],
    ["catalog CREATE", "CREATE_SCHEMA"],
    ["schema USAGE", "USE_SCHEMA"],
  ]);
  readonly #securables = new Map<string, Securable>();
  readonly #nextId: () => string;

  constructor(nextId: () => string) {
    this.#nextId = nextId;
    this.root = this.add("metastore", METASTORE_ID, undefined);
  }

  add(kind: SecurableKind, fullName: string, owner: Principal | undefined): Securable {
    const name = checkedName(kind, fullName, "Create");
    if (this.find(kind, name)) throw new Error(`${title(kind)} '${name}' already exists.`);
    const securable: Securable = {
      id: this.#nextId(),
      kind,
      name,
      parent: this.#container(kind, name),
      children: new Set(),
      grants: new Replicated<Grants>(new Map()),
      owner,
      deleted: false,
    };
    this.#securables.set(keyOf(kind, name), securable);
    securable.parent?.children.add(securable);
    return securable;
  }

  delete(securable: Securable): void {
    for (const child of securable.children) this.delete(child);
    securable.deleted = true;
    securable.parent?.children.delete(securable);
    this.#securables.delete(keyOf(securable.kind, securable.name));
  }

  find(kind: SecurableKind, fullName: string): Securable | undefined {
    return this.#securables.get(keyOf(kind, fullName.toLowerCase()));
  }

  /** Names the outermost part that is missing. `action` is the call, as a complaint about the name gives it. */
  get(kind: SecurableKind, fullName: string, action = "Get"): Securable {
    const name = checkedName(kind, fullName, action);
    const found = this.find(kind, name);
    if (found) return found;
    this.#container(kind, name);
    throw missing(
      `${title(kind)} '${name}' does not exist.`,
      `${urlType(kind).toUpperCase()}_DOES_NOT_EXIST`,
    );
  }

  #container(kind: SecurableKind, name: string): Securable | undefined {
    const { within } = securableTypes[kind];
    if (within === "metastore") return this.root;
    return within && this.get(within, name.slice(0, name.lastIndexOf(".")));
  }
}

/** The securable and the containers that it inherits from, innermost first. The metastore is not one. */
export function inheritance(securable: Securable): Securable[] {
  const { parent } = securable;
  return parent && parent.kind !== "metastore" ? [securable, ...inheritance(parent)] : [securable];
}

function keyOf(kind: SecurableKind, name: string): string {
  return `${urlType(kind)}/${name}`;
}

function checkedName(kind: SecurableKind, fullName: string, action: string): string {
  const parts = fullName.split(".");
  if (parts.length !== nameParts(kind) || !parts.every((part) => /^[^ /]{1,255}$/u.test(part))) {
    throw invalid(`${action} invalid ${title(kind).toLowerCase()} name: '${fullName}'`);
  }
  return fullName.toLowerCase();
}
