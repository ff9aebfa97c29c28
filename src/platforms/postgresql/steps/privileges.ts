import { chunks, getOrCreate, groupBy } from "../../../engine/collections.ts";
import { bulleted, Fault } from "../../../engine/fault.ts";
import type { Goal } from "../../../engine/goal.ts";
import { type Fact, fact, type Ref } from "../../../engine/model.ts";
import { canActAs, hasFlag, routesTo } from "../access.ts";
import { entriesOn, factsOf, grantorsOf } from "../acl.ts";
import { type Catalog, securable } from "../context.ts";
import { describe, nameOf, privilegeSql } from "../describe.ts";
import { granteeSql, keywordOf, objectSql, roleName, roleRef, schemaOf, withOption } from "../model.ts";
import { quoteName } from "../names.ts";
import { LETTERS } from "../privileges.ts";
import { AS_ITSELF, actingAs, stepAs } from "./stance.ts";
import { OBJECTS_PER_STEP, type PostgresqlStep } from "./statement.ts";

/** A privilege, and the role in whose name it is granted or revoked. */
interface Act {
  readonly fact: Fact;
  readonly grantor: string;
}

type Verb = "GRANT" | "REVOKE";

export function privilegeSteps(goal: Goal<Catalog>): PostgresqlStep[] {
  const catalog = goal.live.context;
  const only = ({ name, to }: Fact): boolean => name in LETTERS && !goal.drops(to);
  const removes = goal.removes.within({ only });
  for (const removed of removes) if (removed.option) refuseCascade(goal, removed);

  const grantorFor = grantorChooser(goal);
  const grants = goal.adds
    .within({ only })
    .filter((added) => added.option || !goal.adds.has(withOption(added, true)))
    .map((fact) => ({ fact, grantor: grantorFor(fact) }));
  const revokes = removes
    .filter((removed) => !removed.option || !goal.removes.has(withOption(removed, false)))
    .flatMap((fact) => grantorsOf(catalog, fact).map((grantor) => ({ fact, grantor })));
  const revoking = (acts: readonly Act[]): PostgresqlStep[] =>
    // What was passed on must go before the option that it came from.
    [...groupBy(acts, (act) => String(handsPassed(catalog, act)))]
      .sort(([a], [b]) => Number(b) - Number(a))
      .flatMap(([, wave]) => stepsFor(goal, "REVOKE", wave));
  // A grantor needs its USAGE on a schema to revoke anything in it.
  const isOnSchema = ({ fact }: Act): boolean => fact.on.kind === "schema";
  const narrows = ({ fact, grantor }: Act): boolean => fact.option || grantor !== ownerOf(catalog, fact.on);
  const inside = revokes.filter((act) => !isOnSchema(act));
  const restored = revokes.flatMap((revoke) => columnsToRestore(goal, revoke));
  const steps = [
    ...revoking(inside.filter(narrows)),
    ...stepsFor(goal, "GRANT", grants),
    ...revoking(inside.filter((act) => !narrows(act))),
    ...stepsFor(goal, "GRANT", restored),
    ...revoking(revokes.filter(isOnSchema)),
  ];
  // No commit may come between a column's loss and its return.
  return restored.length > 0
    ? steps.map(({ text, request: { locks, ...request } }) => ({ text, request }))
    : steps;
}

/** The length of the longest chain of grant options from the owner to a grantor. */
function handsPassed(catalog: Catalog, { fact: held, grantor }: Act, seen: readonly string[] = []): number {
  const { on, name, column } = held;
  if (grantor === ownerOf(catalog, on) || seen.includes(grantor)) return 0;
  const givers = [...new Set([undefined, column])].flatMap((part) =>
    grantorsOf(catalog, fact(on, roleRef(grantor), name, { option: true, column: part })),
  );
  const chains = givers.map((giver) =>
    handsPassed(catalog, { fact: held, grantor: giver }, [...seen, grantor]),
  );
  return 1 + Math.max(0, ...chains);
}

function ownerOf(catalog: Catalog, on: Ref): string {
  return securable(catalog, on)?.owner ?? catalog.caller;
}

/** The owner where possible, since a grant in the operator's own name would last only as long as its option. */
function grantorChooser({ live: { context: catalog, facts } }: Goal<Catalog>): (added: Fact) => string {
  const { caller } = catalog;
  const withinReach = new Map<string, boolean>();
  return (added) => {
    const owner = ownerOf(catalog, added.on);
    if (getOrCreate(withinReach, owner, () => canActAs(catalog, caller, owner))) return owner;
    return routesTo(catalog, facts, caller, withOption(added, true)).length > 0 ? caller : owner;
  };
}

/** A revoke on a table also takes that privilege from its columns. They get it back before the commit. */
function columnsToRestore(goal: Goal<Catalog>, { fact: { on, to, name, column }, grantor }: Act): Act[] {
  if (column !== undefined || on.kind !== "table") return [];
  const staying = goal.within({ on, to, only: (held) => held.name === name && held.column !== undefined });
  return staying
    .filter((held) => goal.adds.has(held) || grantorsOf(goal.live.context, held).includes(grantor))
    .map((fact) => ({ fact, grantor }));
}

function refuseCascade(goal: Goal<Catalog>, option: Fact): void {
  const { on, to, name, column } = option;
  const dependent = [...entriesOn(goal.live.context, on).values()]
    .flat()
    .filter((entry) => entry.grantor === roleName(to) && (column === undefined || entry.column === column))
    .flatMap((entry) => factsOf(on, entry))
    .filter((held) => held.name === name && goal.has(held));
  if (dependent.length === 0) return;
  throw new Fault(
    "Others hold access that depends on this grant option",
    `${granteeSql(to)} passed on:${bulleted(describe(dependent))}\nGrantwise never cascades. Grant that as the ` +
      `owner if it is to stay, and revoke it as ${granteeSql(to)}; then run again.`,
    { at: ["grants"] },
  );
}

/** One statement for all the objects of a kind and schema on which a grantee gets or loses the same. */
function stepsFor(goal: Goal<Catalog>, verb: Verb, acts: readonly Act[]): PostgresqlStep[] {
  const { live } = goal;
  const catalog = live.context;
  const manner = ({ fact: { to, option }, grantor }: Act): string =>
    JSON.stringify([to.key, option, grantor]);
  const byObject = [...groupBy(acts, (act) => manner(act) + act.fact.on.key).values()].map((group) => {
    const [act] = group;
    const { on } = act.fact;
    const list = group.map(({ fact }) => privilegeSql(fact)).join(", ");
    const owner = ownerOf(catalog, on);
    return {
      ...act,
      on,
      list,
      owner,
      key: JSON.stringify([manner(act), list, owner, on.kind, (schemaOf(on) ?? on).key]),
    };
  });
  // The server lists objects in any order, and an approved step must read the same when it is planned again.
  byObject.sort((a, b) => Number(a.on.key > b.on.key) - Number(a.on.key < b.on.key));
  return [...groupBy(byObject, ({ key }) => key).values()].flatMap((group) => {
    const [{ fact, grantor, on, list, owner }] = group;
    // A superuser grants and revokes in the owner's name.
    const isDirect = grantor === owner && hasFlag(catalog, catalog.caller, "superuser");
    const stance = isDirect ? AS_ITSELF : actingAs(live, grantor, on);
    const whose = `${grantor === owner ? "owned" : "granted"} by ${quoteName(grantor)}`;
    const all = group.map((each) => each.on);
    return chunks(all, OBJECTS_PER_STEP).map((objects) => {
      const named = (): string[] => objects.map((each) => `${nameOf(each)}, ${whose}`);
      const { text, request } = stepAs(catalog, grantor, stance, sqlOf(verb, list, fact, objects), named);
      return { text, request: { ...request, locks: objects.length } };
    });
  });
}

function sqlOf(verb: Verb, list: string, { on, to, option }: Fact, objects: readonly Ref[]): string {
  const [, schema, owner = "", kind = ""] = on.path;
  const isDefault = on.kind === "defaults";
  const target = isDefault
    ? `${kind.toUpperCase()}S`
    : `${keywordOf(on)} ${objects.map(objectSql).join(", ")}`;
  const sql =
    verb === "GRANT"
      ? `GRANT ${list} ON ${target} TO ${granteeSql(to)}${option ? " WITH GRANT OPTION" : ""}`
      : `REVOKE ${option ? "GRANT OPTION FOR " : ""}${list} ON ${target} FROM ${granteeSql(to)}`;
  if (!isDefault) return sql;
  return `ALTER DEFAULT PRIVILEGES FOR ROLE ${quoteName(owner)}${schema && ` IN SCHEMA ${quoteName(schema)}`} ${sql}`;
}
