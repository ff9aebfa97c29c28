import type { Fact } from "../../../engine/model.ts";
import { type Catalog, securable } from "../../../platforms/postgresql/context.ts";
import type { Declaration } from "../../../platforms/postgresql/declaration.ts";
import { defaultsRef, roleName } from "../../../platforms/postgresql/model.ts";
import { ALL } from "../../../platforms/postgresql/privileges.ts";

/** What objects get from a policy's `future` lines. The next apply must not take it away again. */
export class Allowances {
  readonly #keys = new Set<string>();

  add(declared: Declaration): void {
    if (declared.kind !== "defaults") return;
    const { database, schema, owner, type, grantee, privileges, grantable } = declared;
    const { key } = defaultsRef(database, schema, owner, type);
    for (const name of privileges)
      for (const option of [false, grantable]) this.#keys.add(keyOf(key, grantee, name, option));
  }

  covers({ on, to, name, option, column }: Fact, catalog: Catalog): boolean {
    const owner = this.#keys.size > 0 && column === undefined && securable(catalog, on)?.owner;
    if (!owner) return false;
    const [database = "", schema = ""] = on.path;
    return [schema, ""].some((within) => {
      const { key } = defaultsRef(database, within, owner, on.kind);
      return [name, ALL].some((each) => this.#keys.has(keyOf(key, roleName(to), each, option === true)));
    });
  }
}

function keyOf(defaults: string, grantee: string, privilege: string, option: boolean): string {
  return [defaults, grantee, privilege, option].join("\0");
}
