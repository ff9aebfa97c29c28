import { Fault } from "../../../engine/fault.ts";
import { type Fact, fact, type Ref } from "../../../engine/model.ts";
import type { Snapshot } from "../../../engine/platform.ts";
import { withRoles } from "../access.ts";
import type { Line } from "../client/line.ts";
import type { MysqlContext, Server } from "../context.ts";
import type { Declaration } from "../declaration.ts";
import { exists } from "../existence.ts";
import { accountRef } from "../model.ts";
import { splitAccount } from "../names.ts";
import { type Focus, focusOf } from "./focus.ts";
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
    const read = async (part: Focus | undefined): Promise<Snapshot<MysqlContext>> =>
      snapshotOf({ ...(await this.#tables.read(line, part)), columnsOf: part?.tables }, server, operators);
    if (!focus) return read(undefined);

    const grantees = [...focus.grantees, ...roots, ...this.#routes];
    const tables = [...focus.tables];
    const missing: Ref[] = [];
    // An error names the namesakes of an account that does not exist, unless it is about to be made.
    const coming = new Set(focus.entities.map(({ key }) => key));
    const expected = [...focus.grantees, ...focus.roles].filter(({ key }) => !coming.has(key));
    for (;;) {
      const live = await read({ ...focus, grantees, tables, missing });
      this.#routes = withRoles(roots, live.facts);
      // A revoke from a table takes its column grants too, and only those on columns that exist can be restored.
      const withColumns =
        live.context.storedColumns.size > 0 ? live.facts.within({ only: isBesideTableWide(live) }) : [];
      const added =
        extend(grantees, this.#routes) +
        extend(
          missing,
          expected.filter((account) => !exists(account, live)),
        ) +
        extend(
          tables,
          withColumns.map(({ on }) => on),
        );
      if (added === 0) return live;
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

function isBesideTableWide({ facts }: Snapshot<MysqlContext>): (held: Fact) => boolean {
  return ({ on, to, name, column }) => column !== undefined && facts.has(fact(on, to, name));
}

/** Appends those that the list lacks, and says how many. */
function extend(list: Ref[], more: readonly Ref[]): number {
  const known = new Set(list.map(({ key }) => key));
  const fresh = more.filter(({ key }) => !known.has(key));
  for (const ref of fresh) list.push(ref);
  return fresh.length;
}
