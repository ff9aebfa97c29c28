import { Fault } from "../../../engine/fault.ts";
import type { Ref } from "../../../engine/model.ts";
import type { Snapshot } from "../../../engine/platform.ts";
import type { Declaration } from "../declaration.ts";
import type { Line } from "../line.ts";
import { accountRef } from "../model.ts";
import { splitAccount } from "../names.ts";
import { withRoles } from "../powers.ts";
import type { MysqlContext, Server } from "../server.ts";
import { focusOf } from "./focus.ts";
import { GrantTables } from "./grant-tables.ts";
import { snapshotOf } from "./snapshot.ts";

/** Reads what some declarations need, and with it all that the guard needs to know of the operators. */
export class Reader {
  readonly #operator: string | null;
  readonly #tables = new GrantTables();
  /** The operators' roles as last seen, so that one round trip is enough as long as they stay the same. */
  #routes: readonly Ref[] = [];

  constructor(operator: string | null) {
    this.#operator = operator;
  }

  async read(line: Line, declarations?: readonly Declaration[]): Promise<Snapshot<MysqlContext>> {
    const { server } = line;
    const operators = this.#operators(server);
    const roots = [...operators, ...server.mandatoryRoles];
    const focus = declarations && focusOf(declarations, server);
    for (let routes = [...roots, ...this.#routes]; ; routes = [...routes, ...this.#routes]) {
      const tables = await this.#tables.read(
        line,
        focus && { ...focus, grantees: [...focus.grantees, ...routes] },
      );
      const live = snapshotOf(tables, server, operators);
      this.#routes = withRoles(roots, live.facts);
      const known = new Set(routes.map(({ key }) => key));
      if (!focus || this.#routes.every(({ key }) => known.has(key))) return live;
    }
  }

  #operators(server: Server): Ref[] {
    if (!this.#operator) return [server.caller];
    const name = splitAccount(this.#operator);
    if (!name)
      throw new Fault(
        "operator names no host",
        `Write it as ${this.#operator}@%, or with the account's host.`,
      );
    const other = accountRef(server, { user: name.user, host: name.host.toLowerCase() });
    return other.key === server.caller.key ? [other] : [server.caller, other];
  }
}
