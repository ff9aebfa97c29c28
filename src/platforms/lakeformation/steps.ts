import type { Change } from "../../engine/change.ts";
import { chunks, groupBy, sortedUnique } from "../../engine/collections.ts";
import { FactSet } from "../../engine/fact-set.ts";
import type { Goal } from "../../engine/goal.ts";
import type { Fact } from "../../engine/model.ts";
import type { Step } from "../../engine/platform.ts";
import { isOnSomeColumns, type Touched, touchedBy } from "./complete.ts";
import type { Declaration, Grant } from "./declaration.ts";
import { describe, nameOf } from "./describe.ts";
import { factsOf, type Holding, type LakeContext, selectionOf } from "./model.ts";
import { ALL } from "./privileges.ts";
import { isEverything, isNothing, minus, overlaps, type Selection } from "./selection.ts";

/**
 * The order within a batch is not defined, so each stage is sent on its own. `clear` revokes what must go
 * first, and `restore` grants again what a revoke may have taken beyond what it named.
 */
const STAGES = ["clear", "grant", "revoke", "restore"] as const;

export interface Write {
  readonly stage: (typeof STAGES)[number];
  readonly grant: Grant;
  /** What to revoke if the service will not revoke just this. A later stage grants again what stays. */
  readonly otherwise?: readonly Grant[];
  /** No listing shows it, so no listing will show whether it went. */
  readonly unseen?: boolean;
}

const MAX_TAG_VALUES = 50;

type Piece = Pick<Grant, "over" | "permissions" | "options">;

type Spares = (fact: Fact) => boolean;

export function steps(goal: Goal<LakeContext>, changes: readonly Change<Declaration>[]): Step<Write>[] {
  const spares: Spares = (fact) => changes.some((change) => change.spares?.(fact));
  const all = touchedBy(goal).flatMap((touched) => stepsFor(goal, touched, spares));
  return STAGES.flatMap((stage) => all.filter(({ request }) => request.stage === stage));
}

function stepsFor(goal: Goal<LakeContext>, { on, to, holding }: Touched, spares: Spares): Step<Write>[] {
  // What no listing shows is removed without having been seen.
  const before = [
    ...new FactSet([...goal.live.facts.within({ on, to }), ...goal.removes.within({ on, to })]),
  ];
  const after = goal.within({ on, to });
  const held = [...before, ...hiddenUnderAll(holding, before, after).filter((each) => !spares(each))];
  const subject = `${nameOf(to)} on ${nameOf(on)}`;
  const stage = (
    name: Write["stage"],
    pieces: readonly Piece[],
    extra: Partial<Write> = {},
    caution?: string,
  ): Step<Write>[] => {
    const revokes = name === "clear" || name === "revoke";
    return entries(holding, pieces, revokes).map((grant) => ({
      request: { stage: name, grant, unseen: holding.rows.length === 0, ...extra },
      text: `${revokes ? "Revoke" : "Grant"} ${describe(factsOf({ on, to }, [grant])).join()}`,
      caution,
    }));
  };
  const everything = gained([], after);

  if (before.length > 0 && after.length > 0 && before.some(isOnSomeColumns) !== after.some(isOnSomeColumns)) {
    const caution = `Lake Formation cannot hold a grant on some columns beside one on the whole table, so the access of ${subject} lapses for a moment.`;
    return [...stage("clear", lost(held, []), {}, caution), ...stage("grant", everything)];
  }

  const dropped = droppedOptions(before, after);
  const revoked = lost(held, after);
  const otherwise = revoked.some(({ over }) => !isEverything(over)) ? holding.rows : undefined;
  // Two exclusions can add up to the whole table, from which no column can be revoked.
  const excludes =
    on.kind === "table" &&
    otherwise !== undefined &&
    [...before, ...after].some((each) => selectionOf([each]).except);
  const clears = dropped.length > 0 || excludes;
  const unsure = !excludes && revoked.length > 0 && (otherwise !== undefined || holding.expanded);
  const caution = `AWS does not say whether a grant option can be revoked alone. If not, the permission of ${subject} lapses for a moment.`;
  const narrowsTag = after.length > 0 && revoked.some(({ over }) => over.names.includes("*"));
  const tagCaution = `Revoking * may take the named values with it. If so, the access of ${subject} lapses for a moment.`;
  return [
    ...dropped.flatMap((piece) => {
      const whole = entries(holding, [{ ...piece, permissions: piece.options }], true);
      return stage("clear", [piece], { otherwise: whole }, caution);
    }),
    ...stage(excludes ? "clear" : "revoke", revoked, { otherwise }, narrowsTag ? tagCaution : undefined),
    ...stage("grant", clears || holding.expanded ? everything : gained(before, after)),
    ...stage("restore", unsure ? everything : []),
  ];
}

function reach(facts: readonly Fact[], name: string, option: boolean): Selection {
  return selectionOf(facts.filter((each) => each.name === name && each.option === option));
}

function namesIn(facts: readonly Fact[]): string[] {
  return sortedUnique(facts.map(({ name }) => name));
}

function gained(before: readonly Fact[], after: readonly Fact[]): Piece[] {
  return namesIn(after).flatMap((name) =>
    [false, true].flatMap((option) => {
      const wanted = reach(after, name, option);
      const more = minus(wanted, reach(before, name, option));
      if (isNothing(more)) return [];
      return { over: wanted.except ? wanted : more, permissions: [name], options: option ? [name] : [] };
    }),
  );
}

/** A revoke names the option too, as it is not known to go with its permission. */
function lost(held: readonly Fact[], after: readonly Fact[]): Piece[] {
  return namesIn(held).flatMap((name) => {
    const over = minus(reach(held, name, false), reach(after, name, false));
    if (isNothing(over)) return [];
    return { over, permissions: [name], options: overlaps(reach(held, name, true), over) ? [name] : [] };
  });
}

/** Once ALL goes, whatever was stored beneath it would show. Only a declaration that owns the rest revokes that. */
function hiddenUnderAll(
  { expanded, rows, declared }: Holding,
  before: readonly Fact[],
  after: readonly Fact[],
): Fact[] {
  if (!expanded || declared.every(({ authoritative }) => !authoritative)) return [];
  const going = before.find(({ name }) => name === ALL && !namesIn(after).includes(ALL));
  return going ? factsOf(going, rows) : [];
}

/** The options that go while their permission stays, or that had none. */
function droppedOptions(before: readonly Fact[], after: readonly Fact[]): Piece[] {
  return namesIn(before).flatMap((name) => {
    const withPermission = minus(reach(before, name, false), reach(after, name, false));
    const over = minus(minus(reach(before, name, true), reach(after, name, true)), withPermission);
    return isNothing(over) ? [] : { over, permissions: [], options: [name] };
  });
}

/** One entry for each selection. A grant is spelt as it is declared, and a revoke as it is listed. */
function entries(
  { principal, target, declared, rows }: Holding,
  pieces: readonly Piece[],
  revokes: boolean,
): Grant[] {
  const sources = revokes ? [...declared, ...rows] : [...rows, ...declared];
  const spellings = new Map(
    sources.flatMap(({ over }) => over.names.map((name) => [name.toLowerCase(), name])),
  );
  const listed = [...groupBy(rows, (row) => JSON.stringify(row.target)).values()].map(([row]) => row.target);
  const targets = revokes && listed.length > 0 ? listed : [target];
  const split = pieces.flatMap((piece) =>
    target.kind === "tag" ? tagValueSets(piece.over).map((over) => ({ ...piece, over })) : piece,
  );
  return [...groupBy(split, ({ over }) => JSON.stringify(over)).values()].flatMap((alike) => {
    const [{ over }] = alike;
    return targets.map((spelt) => ({
      principal,
      target: spelt,
      over: { ...over, names: over.names.map((name) => spellings.get(name) ?? name) },
      permissions: sortedUnique(alike.flatMap(({ permissions }) => permissions)),
      options: sortedUnique(alike.flatMap(({ options }) => options)),
    }));
  });
}

function tagValueSets({ names }: Selection): Selection[] {
  const sets = [...groupBy(names, (name) => String(name === "*")).values()];
  return sets.flatMap((set) => chunks(set, MAX_TAG_VALUES)).map((some) => ({ except: false, names: some }));
}
