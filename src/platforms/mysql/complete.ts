import type { Goal } from "../../engine/goal.ts";
import { type Fact, fact } from "../../engine/model.ts";
import type { MysqlContext } from "./context.ts";
import { DEFAULT_ROLE, hasOwnOption, MEMBER, optionOf } from "./model.ts";

/** What the server removes along with a dropped account, a role or a privilege. */
export function complete(goal: Goal<MysqlContext>): void {
  const { server, realColumns } = goal.live.context;
  const isMysql = server.flavor === "mysql";
  for (const { ref } of goal.edited("drop")) {
    // Grants outlive a database.
    if (ref.kind === "database") continue;
    // On MariaDB a default role is left dangling, and the creator's membership is nothing to speak of.
    const edges = goal.within({
      on: ref,
      only: ({ name, to }) => isMysql || (name === MEMBER && to.key !== server.caller.key),
    });
    for (const held of [...goal.within({ to: ref }), ...edges]) goal.remove(held);
  }
  for (const removed of [...goal.removes]) {
    const { on, to, name, option } = removed;
    if (option) continue;
    // The table's revoke sweeps its columns, and a grant on one that was dropped cannot be made again.
    const columns = removed.column === undefined ? realColumns.get(on.key) : undefined;
    const isStale = (held: Fact): boolean =>
      held.name === name && held.column !== undefined && !columns?.has(held.column);
    if (columns) for (const held of goal.live.facts.within({ on, to, only: isStale })) goal.remove(held);
    if (name === MEMBER || hasOwnOption(server, removed)) goal.remove(optionOf(removed));
    if (name === MEMBER && isMysql) goal.remove(fact(on, to, DEFAULT_ROLE));
  }
}
