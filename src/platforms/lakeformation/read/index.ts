import { groupBy } from "../../../engine/collections.ts";
import { pairOf } from "../../../engine/model.ts";
import type { Snapshot } from "../../../engine/platform.ts";
import { reaches, widerThan } from "../access.ts";
import { Refusal } from "../client.ts";
import {
  accountOf,
  type Declaration,
  type Grant,
  isPolicy,
  isSharedPolicy,
  isSubCatalog,
  type Target,
  tagKeysOf,
} from "../declaration.ts";
import { nameOf } from "../describe.ts";
import { type LakeContext, refsOf, targetRef } from "../model.ts";
import { listEverything } from "./everything.ts";
import { byResource, byType, type Lake, type Listing, Listings, type Query, UNFILTERED } from "./listings.ts";
import type { Identities } from "./operators.ts";
import { type Found, snapshotOf, type Written } from "./snapshot.ts";
import type { TagOwners } from "./tags.ts";

/** The declarations about one principal on one target. */
type Pair = [Declaration, ...Declaration[]];

const NOTHING_WRITTEN: Written = new Map();

/** The requests that it is worth to look in the unfiltered listing for a grant that its own listing lacks. */
const SECOND_LOOK = 10;

/** Reads stored grants by the cheapest listing that shows them. */
export class Reader {
  readonly #lake: Lake;
  readonly #identities: Identities;
  readonly #tags: TagOwners;
  readonly #costs = new Map<string, number>();
  /** Each pair with a listing that has been seen to show it, whose silence can then be trusted. */
  readonly #shown = new Set<string>();
  /** What refreshes and plans share, and the pairs that have been written to since. */
  #shared: Listings;
  readonly #outdated = new Set<string>();

  constructor(lake: Lake, identities: Identities, tags: TagOwners) {
    this.#lake = lake;
    this.#identities = identities;
    this.#tags = tags;
    this.#shared = new Listings(lake, this.#costs);
  }

  /** Terraform plans each block again during an apply, and a write to one pair says nothing of the others. */
  outdate(pairs: Iterable<string>): void {
    for (const pair of pairs) this.#outdated.add(pair);
  }

  read(focus: readonly Declaration[]): Promise<Snapshot<LakeContext>> {
    const { region } = this.#lake;
    if (focus.some((declared) => this.#outdated.has(pairOf(refsOf(region, declared))))) this.#renew();
    return this.#read(this.#shared, focus, NOTHING_WRITTEN);
  }

  readAfresh(focus: readonly Declaration[], written: Written): Promise<Snapshot<LakeContext>> {
    return this.#read(new Listings(this.#lake, this.#costs), focus, written);
  }

  async readAll(): Promise<Snapshot<LakeContext>> {
    if (this.#outdated.size > 0) this.#renew();
    const { rows, ...more } = await listEverything(this.#lake, this.#shared, this.#tags);
    const { region } = this.#lake;
    const found = [...groupBy(rows, (row) => pairOf(refsOf(region, row))).values()].flatMap(undeclared);
    return snapshotOf({ region, ...this.#identities, ...more }, found, NOTHING_WRITTEN);
  }

  #renew(): void {
    this.#shared = new Listings(this.#lake, this.#costs);
    this.#outdated.clear();
  }

  async #read(
    listings: Listings,
    focus: readonly Declaration[],
    written: Written,
  ): Promise<Snapshot<LakeContext>> {
    const { region } = this.#lake;
    const pairs = groupBy(focus, (declared) => pairOf(refsOf(region, declared)));
    const types = groupBy(
      pairs.values(),
      ([{ target }]) => `${byType(target).ResourceType} ${isSubCatalog(target.catalog)}`,
    );
    const found = await Promise.all(
      [...types.values()].map(async (alike) => {
        const [[{ target }]] = alike;

        // It is not known whether a listing by type covers sub-catalogs.
        const bulk = isSubCatalog(target.catalog)
          ? undefined
          : await listings.ifCheaper(byType(target), alike.flat().map(byResource));
        return Promise.all(alike.map((pair) => this.#find(listings, pair, bulk !== undefined, written)));
      }),
    );
    return snapshotOf({ region, ...this.#identities }, found.flat(2), written);
  }

  /** What one principal holds on one target, after what the operators hold there. */
  async #find(listings: Listings, declared: Pair, inBulk: boolean, written: Written): Promise<Found[]> {
    const [{ principal, target }] = declared;
    const refs = refsOf(this.#lake.region, declared[0]);
    const key = pairOf(refs);
    const recorded = declared.some((each) => each.recorded);
    const expected = recorded || written.has(key);
    const shared = isSharedPolicy(target, this.#lake.account);
    const [typed, narrow] = [[byType(target)], declared.map(byResource)];
    const routes = [...(shared || inBulk ? [typed, narrow] : [narrow, typed]), [UNFILTERED]];

    const seen: Listing[] = [];
    const rows: Grant[] = [];
    let refusal: Refusal | undefined;
    for (const queries of routes) {
      const isSecondLook = !shared && seen.length > 0 && queries !== narrow;
      if (isSecondLook && (queries === typed || !(await listings.within(UNFILTERED, SECOND_LOOK)))) continue;
      const answer = await listAll(listings, queries);
      if (answer instanceof Refusal) {
        refusal = answer;
        // A target that cannot be found may be created by this run, and nothing is granted on it yet.
        if (!expected && queries === narrow && (answer.isDenial || answer.name === "EntityNotFoundException"))
          break;
        continue;
      }
      const first = seen.length === 0;
      seen.push(...answer);
      const listed = (await Promise.all(answer.map((each) => this.#rowsIn(each, declared[0])))).flat();
      // What the read before the write did not look for must not pass for that write's doing.
      rows.push(...(first || recorded ? listed : listed.map((row) => within(row, declared))));
      const shown = declared.some((each) => shows(rows, each));
      const witness = key + JSON.stringify(queries);
      if (shown && first) this.#shown.add(witness);
      if (shown || !expected || this.#shown.has(witness)) break;
    }

    const routesOfOperators = this.#operatorsIn(seen, target);
    const blind =
      rows.length > 0 ? undefined : this.#blindness(declared[0], seen, routesOfOperators, refusal);
    return [...routesOfOperators, { principal, target, declared, rows, blind }];
  }

  /** A policy on shared tags may be listed under the caller's catalog, where no such tags exist. */
  async #rowsIn(listing: Listing, { principal, target }: Grant): Promise<readonly Grant[]> {
    const { region, account } = this.#lake;
    const on = (each: Target): readonly Grant[] =>
      listing.get(targetRef(region, each).key)?.get(principal) ?? [];
    if (target.kind !== "policy" || !isSharedPolicy(target, account)) return on(target);
    const relabelled = on({ ...target, catalog: account });
    if (relabelled.length === 0 || (await this.#tags.of(tagKeysOf(target))) === account) return on(target);
    return [...on(target), ...relabelled.map((row) => ({ ...row, target }))];
  }

  #operatorsIn(seen: readonly Listing[], target: Target): Found[] {
    const guarded = this.#identities.operators.filter(({ standing }) => standing !== "admin");
    if (guarded.length === 0) return [];
    const on = targetRef(this.#lake.region, target);
    return [on, ...widerThan(on)]
      .flatMap(({ key }) => seen.flatMap((listing) => [...(listing.get(key) ?? [])]))
      .flatMap(([principal, rows]) =>
        guarded.some(({ arn }) => reaches(principal, arn)) ? undeclared(rows) : [],
      );
  }

  /** Why having found no row proves nothing. */
  #blindness(
    { principal, target }: Grant,
    seen: readonly Listing[],
    own: readonly Found[],
    refusal?: Refusal,
  ): string | undefined {
    const { region, account } = this.#lake;
    const { arn, standing } = this.#identities.caller;
    const on = targetRef(region, target);
    const taken = `The grant to ${principal} is taken to be held, and will still be revoked if the service allows it.`;
    if (seen.length === 0) {
      return `No listing of ${nameOf(on)} is open to ${arn} (${refusal}). Check lakeformation:ListPermissions. ${taken}`;
    }
    if (refusal?.isDenial && accountOf(target.catalog) !== account && !isPolicy(target)) {
      return `${arn} cannot see ${nameOf(on)}. Its share may have been withdrawn, and the grant may remain. ${taken}`;
    }
    const sees =
      standing !== "ordinary" ||
      reaches(principal, arn) ||
      own.some(({ rows }) => rows.some(({ options }) => options.length > 0)) ||
      seen.some((listing) => [...(listing.get(on.key)?.keys() ?? [])].some((other) => !reaches(other, arn)));
    if (sees) return undefined;
    return `${arn} is no administrator and has no grant option on ${nameOf(on)}, so others' grants are hidden. ${taken}`;
  }
}

async function listAll(listings: Listings, queries: readonly Query[]): Promise<Listing[] | Refusal> {
  const answers = await Promise.all(queries.map((query) => listings.whole(query)));
  const listed = answers.flatMap((answer) => (answer instanceof Refusal ? [] : [answer]));
  return answers.find((answer) => answer instanceof Refusal) ?? listed;
}

function undeclared(rows: readonly Grant[]): Found[] {
  return rows.slice(0, 1).map(({ principal, target }) => ({ principal, target, declared: [], rows }));
}

function shows(rows: readonly Grant[], { permissions }: Grant): boolean {
  return rows.length > 0 && permissions.every((name) => rows.some((row) => row.permissions.includes(name)));
}

function within(row: Grant, declared: readonly Grant[]): Grant {
  const named = (list: "permissions" | "options"): string[] =>
    row[list].filter((name) => declared.some((each) => each[list].includes(name)));
  return { ...row, permissions: named("permissions"), options: named("options") };
}
