import type { Expression, Target } from "./target.ts";

/** Tag keys with the one value that each has on an object. */
export type Tags = Readonly<Record<string, string>>;

export interface DatabaseRef {
  readonly catalog: string;
  readonly database: string;
}

export interface TableRef extends DatabaseRef {
  readonly table: string;
}

export interface Database extends DatabaseRef {
  readonly tags?: Tags;
  readonly linkTo?: DatabaseRef;
}

export interface Table extends TableRef {
  readonly columns?: readonly string[];
  readonly partitionKeys?: readonly string[];
  readonly tags?: Tags;
  readonly columnTags?: Readonly<Record<string, Tags>>;
  readonly view?: boolean;
  readonly linkTo?: TableRef;
}

export interface CellFilter extends TableRef {
  readonly name: string;
}

export interface Tag {
  readonly catalog: string;
  readonly key: string;
  readonly values: readonly string[];
}

export interface NamedExpression {
  readonly catalog: string;
  readonly name: string;
  readonly expression: Expression;
}

/** Things filed by their parent's path and by their name, which is found in any letter case. */
export class Shelf<Item> {
  readonly #parents = new Map<string, Map<string, Item>>();

  put(parent: readonly string[], name: string, item: Item): void {
    const siblings = this.#under(parent) ?? new Map<string, Item>();
    this.#parents.set(pathKey(parent), siblings.set(name.toLowerCase(), item));
  }

  get(parent: readonly string[], name: string): Item | undefined {
    return this.#under(parent)?.get(name.toLowerCase());
  }

  delete(parent: readonly string[], name: string): void {
    this.#under(parent)?.delete(name.toLowerCase());
  }

  list(parent: readonly string[]): Item[] {
    return [...(this.#under(parent)?.values() ?? [])];
  }

  #under(parent: readonly string[]): Map<string, Item> | undefined {
    return this.#parents.get(pathKey(parent));
  }
}

function pathKey(path: readonly string[]): string {
  return path.join("\0").toLowerCase();
}

/** The objects of every account's Data Catalog. Grants are kept apart from them. */
export class Catalog {
  readonly subCatalogs = new Set<string>();
  readonly databases = new Shelf<Database>();
  readonly tables = new Shelf<Table>();
  readonly filters = new Shelf<CellFilter>();
  readonly locations = new Shelf<string>();
  readonly tags = new Shelf<Tag>();
  readonly expressions = new Shelf<NamedExpression>();

  database({ catalog, database }: DatabaseRef): Database | undefined {
    return this.databases.get([catalog], database);
  }

  table({ catalog, database, table }: TableRef): Table | undefined {
    return this.tables.get([catalog, database], table);
  }

  /** A table inherits its database's tags and a column its table's; the nearest value wins. */
  tagsOn(object: DatabaseRef | TableRef, column?: string): Tags {
    const table = "table" in object ? this.table(object) : undefined;
    const onColumn = column === undefined ? undefined : table?.columnTags?.[column];
    return { ...this.database(object)?.tags, ...table?.tags, ...onColumn };
  }

  /** A named expression is looked up at each use, so editing it changes every grant on it. */
  expressionOf(catalog: string, match: Expression | string): Expression | undefined {
    return typeof match === "string" ? this.expressions.get([catalog], match)?.expression : match;
  }

  /** Deletes the object, and gives it with everything that was inside it. */
  remove(target: Target): Target[] {
    const { catalog } = target;
    switch (target.kind) {
      case "database": {
        const { database } = target;
        const inside = this.tables
          .list([catalog, database])
          .flatMap(({ table }) => this.remove({ kind: "table", catalog, database, table }));
        this.databases.delete([catalog], database);
        return [target, { kind: "all-tables", catalog, database }, ...inside];
      }
      case "table": {
        const inside = this.filters
          .list([catalog, target.database, target.table])
          .flatMap(({ name }) => this.remove({ ...target, kind: "filter", name }));
        this.tables.delete([catalog, target.database], target.table);
        return [target, ...inside];
      }
      case "filter":
        this.filters.delete([catalog, target.database, target.table], target.name);
        return [target];
      case "tag":
        this.tags.delete([catalog], target.key);
        return [target];
      case "expression":
        this.expressions.delete([catalog], target.name);
        return [
          target,
          { kind: "policy", catalog, type: "DATABASE", match: target.name },
          { kind: "policy", catalog, type: "TABLE", match: target.name },
        ];
      case "location":
        // Grants outlive the registration, and apply again if the same ARN is registered.
        this.locations.delete([catalog], target.arn);
        return [];
      default:
        throw new RangeError(`A resource of kind ${target.kind} cannot be deleted.`);
    }
  }
}
