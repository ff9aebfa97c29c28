import type { Goal } from "../../engine/goal.ts";
import { fact } from "../../engine/model.ts";
import { DEFAULT_ROLE, hasOwnOption, MEMBER, optionOf } from "./model.ts";
import type { MysqlContext } from "./server.ts";

/** What the server removes along with a dropped account, a role or a privilege. */
export function complete(goal: Goal<MysqlContext>): void {
  const { server } = goal.live.context;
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
    if (name === MEMBER || hasOwnOption(server, removed)) goal.remove(optionOf(removed));
    if (name === MEMBER && isMysql) goal.remove(fact(on, to, DEFAULT_ROLE));
  }
}
