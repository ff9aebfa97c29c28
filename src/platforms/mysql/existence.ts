import { type Fault, MissingGrantee } from "../../engine/fault.ts";
import type { Ref } from "../../engine/model.ts";
import type { Snapshot } from "../../engine/platform.ts";
import { PUBLIC, sqlOf } from "./model.ts";

export function exists(account: Ref, live: Snapshot<unknown>): boolean {
  return account.key === PUBLIC.key || (live.entities?.has(account.key) ?? false);
}

export function absence(account: Ref, part: string, live: Snapshot<unknown>): Fault | undefined {
  if (exists(account, live)) return undefined;
  const [name = ""] = account.path;
  const namesakes = [...(live.entities?.values() ?? [])]
    .filter(({ ref }) => ref.kind !== "database" && ref.path[0] === name)
    .map(({ ref }) => sqlOf(ref));
  const hint = namesakes.length > 0 ? ` The server has ${namesakes.join(", ")}.` : "";
  return new MissingGrantee(
    sqlOf(account),
    `There is no such user or role, and nothing was changed.${hint}`,
    {
      at: [part],
    },
  );
}
