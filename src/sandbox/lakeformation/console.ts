import type { Actor } from "./authority.ts";
import type { CellFilter, Database, Table, Tag, Tags } from "./catalog.ts";
import { limitExceeded } from "./errors.ts";
import { type Account, IAM_ALLOWED_PRINCIPALS, type Identity } from "./identities.ts";
import { index } from "./indexes.ts";
import type { Lake } from "./lake.ts";
import { validPermissions } from "./permissions.ts";
import { findTag, findValues, resolve, resolveExpression, tableTarget } from "./resolve.ts";
import { plainRows } from "./rows.ts";
import { EVERYTHING } from "./selection.ts";
import { ownerOf, type Target } from "./target.ts";
import type { Resource, WireTag } from "./wire.ts";
import { grant, prepare, revoke, store, type Write } from "./writes.ts";

export type NewIdentity = Pick<Identity, "account" | "name"> &
  Partial<Omit<Identity, "arn" | "accessKeyId" | "knownFrom">> & {
    /** How long Lake Formation answers "Invalid principal" for it, as for a role that was just created. */
    readonly unknownForMs?: number;
  };

export interface Creation {
  /** The principal that gets the creator's rows. */
  readonly creator?: string;
  /** Gives IAM_ALLOWED_PRINCIPALS its default ALL. */
  readonly iamAllowed?: boolean;
}

/** A grant as an admin of `account` would make it. Catalog ids in `resource` default to that account. */
export interface Grant {
  readonly account: string;
  readonly principal: string;
  readonly resource: Resource;
  readonly permissions: readonly string[];
  readonly grantable?: readonly string[];
  readonly condition?: string;
}

const QUOTAS = { admins: 30, tags: 1000, "values in a tag": 1000, expressions: 1000, locations: 10_000 };

/** Works on the lake in process, as someone at the AWS console would. Adding a name again replaces it. */
export class LakeConsole {
  readonly #lake: Lake;
  #keys = 0;

  constructor(lake: Lake) {
    this.#lake = lake;
  }

  /** Add an account before anything is shared with it. */
  addAccount(account: Pick<Account, "id"> & Partial<Account>): void {
    this.#lake.identities.accounts.set(account.id, { crossAccountVersion: 4, memberOf: [], ...account });
  }

  /** Adds a role or a user. Each has a long-lived access key, so that a test can be anyone. */
  addIdentity({ unknownForMs = 0, ...given }: NewIdentity): Identity {
    const { identities } = this.#lake;
    const { account, name, type = "role", path = "/" } = given;
    const old = identities.named(account, type, name);
    if (given.access === "admin" && old?.access !== "admin") {
      checkQuota("admins", identities.withAccess(account, "admin").length + 1);
    }
    const identity: Identity = {
      ...{ access: "ordinary", deniedActions: [], trusts: [account], maxSessionSeconds: 3600, type, path },
      ...given,
      arn: `arn:aws:iam::${account}:${type}${path}${name}`,
      accessKeyId: old?.accessKeyId ?? `AKIASANDBOX${String(++this.#keys).padStart(9, "0")}`,
      knownFrom: this.#lake.now() + unknownForMs,
    };
    identities.put(identity);
    return identity;
  }

  identity(arn: string): Identity {
    const identity = this.#lake.identities.byArn(arn);
    if (!identity) throw new RangeError(`The sandbox has no role or user ${arn}.`);
    return identity;
  }

  /** Its grants stay, and can still be listed and revoked. */
  deleteIdentity(arn: string): void {
    this.#lake.identities.delete(this.identity(arn));
  }

  /** A catalog id such as `111111111111:s3tablescatalog/metrics` adds that sub-catalog too. */
  addDatabase({ creator, iamAllowed, ...given }: Database & Creation): void {
    const { objects } = this.#lake;
    const { catalog } = given;
    const database = given.database.toLowerCase();
    if (catalog.includes(":")) objects.subCatalogs.add(catalog);
    objects.databases.put([catalog], database, {
      ...given,
      database,
      tags: this.#assigned(catalog, given.tags),
    });
    this.#created({ kind: "database", catalog, database }, { creator, iamAllowed });
  }

  addTable({ creator, iamAllowed, ...given }: Table & Creation): void {
    const { catalog, columnTags = {} } = given;
    const database = this.#lake.objects.database(given)?.database;
    if (!database)
      throw new RangeError(`Add the database ${given.database} to ${catalog} before its tables.`);
    const table: Table = {
      ...given,
      database,
      table: given.table.toLowerCase(),
      columns: given.columns?.map((column) => column.toLowerCase()),
      tags: this.#assigned(catalog, given.tags),
      columnTags: Object.fromEntries(
        Object.entries(columnTags).map(([column, tags]) => [
          column.toLowerCase(),
          this.#assigned(catalog, tags),
        ]),
      ),
    };
    this.#lake.objects.tables.put([catalog, database], table.table, table);
    this.#created(tableTarget(table), { creator, iamAllowed });
  }

  addCellFilter(filter: CellFilter): void {
    this.#lake.objects.filters.put([filter.catalog, filter.database, filter.table], filter.name, filter);
  }

  registerLocation(account: string, arn: string): void {
    const { locations } = this.#lake.objects;
    const bare = arn.replace(/\/$/, "");
    if (!locations.get([account], bare)) checkQuota("locations", locations.list([account]).length + 1);
    locations.put([account], bare, bare);
  }

  addTag(tag: Tag): void {
    const { tags } = this.#lake.objects;
    if (!tags.get([tag.catalog], tag.key)) checkQuota("tags", tags.list([tag.catalog]).length + 1);
    checkQuota("values in a tag", tag.values.length);
    tags.put([tag.catalog], tag.key, tag);
  }

  addExpression(catalog: string, name: string, terms: readonly WireTag[]): void {
    const { expressions } = this.#lake.objects;
    if (!expressions.get([catalog], name)) checkQuota("expressions", expressions.list([catalog]).length + 1);
    expressions.put([catalog], name, {
      catalog,
      name,
      expression: resolveExpression(this.#lake, catalog, terms),
    });
  }

  /** Deletes a database, table, cell filter, location, tag or named expression, and the grants that go with it. */
  deleteResource(account: string, resource: Resource): void {
    const lake = this.#lake;
    for (const gone of lake.objects.remove(resolve(lake, account, resource).target)) {
      for (const holding of [...lake.holdings.in(index.on(gone))]) store(lake, holding, [], adminOf(account));
    }
  }

  /** Checked as GrantPermissions is. To share, name another account as the principal. */
  grant(change: Grant): void {
    grant(this.#lake, this.#prepare(change));
  }

  revoke(change: Grant): void {
    revoke(this.#lake, this.#prepare(change));
  }

  /** What is really stored, whatever the listings hide, split or delay. Oldest first. */
  grants(filter: { readonly account?: string; readonly principal?: string } = {}): Grant[] {
    return [...this.#lake.holdings.all()]
      .filter(({ grantedIn }) => grantedIn === (filter.account ?? grantedIn))
      .filter(({ principal }) => principal === (filter.principal ?? principal))
      .flatMap((holding) =>
        plainRows(holding, holding.rights).map((row) => ({
          account: holding.grantedIn,
          principal: holding.principal,
          resource: row.Resource,
          permissions: row.Permissions,
          grantable: row.PermissionsWithGrantOption,
          ...(row.Condition && { condition: holding.condition }),
        })),
      );
  }

  /** Ages sessions, new roles and listing lag without a wait. */
  advanceClock(ms: number): void {
    this.#lake.advanceClock(ms);
  }

  #prepare({ account, principal, resource, permissions, grantable = [], condition }: Grant): Write {
    return prepare(this.#lake, adminOf(account), {
      Principal: { DataLakePrincipalIdentifier: principal },
      Resource: resource,
      Permissions: [...permissions],
      PermissionsWithGrantOption: [...grantable],
      Condition: { Expression: condition },
    });
  }

  #assigned(catalog: string, tags: Tags = {}): Tags {
    return Object.fromEntries(
      Object.entries(tags).map(([key, value]) => {
        const tag = findTag(this.#lake, catalog, key);
        return [tag.key, findValues(tag, [value])[0] ?? value];
      }),
    );
  }

  #created(target: Target, { creator, iamAllowed }: Creation): void {
    const grantedIn = ownerOf(target.catalog);
    const common = { target, over: EVERYTHING, grantedIn, actor: adminOf(grantedIn) };
    const all = validPermissions(this.#lake.objects, common);
    if (creator) grant(this.#lake, { ...common, principal: creator, permissions: all, options: all });
    if (iamAllowed) {
      grant(this.#lake, { ...common, principal: IAM_ALLOWED_PRINCIPALS, permissions: ["ALL"], options: [] });
    }
  }
}

function adminOf(account: string): Actor {
  return { account, access: "admin" };
}

function checkQuota(what: keyof typeof QUOTAS, count: number): void {
  if (count > QUOTAS[what]) throw limitExceeded(`There can be at most ${QUOTAS[what]} ${what}.`);
}
