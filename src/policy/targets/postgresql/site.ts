import { getOrCreate } from "../../../engine/collections.ts";
import { type Ref, ref } from "../../../engine/model.ts";
import type { Platform } from "../../../engine/platform.ts";
import type { Catalog } from "../../../platforms/postgresql/context.ts";
import type { Declaration } from "../../../platforms/postgresql/declaration.ts";
import { CLUSTER, roleRef } from "../../../platforms/postgresql/model.ts";
import type { PostgresqlSettings } from "../../../platforms/postgresql/settings.ts";
import type { Site } from "../../dialect.ts";
import { literalOf, matches, type Pattern, type Selector } from "../../names.ts";
import { Allowances } from "./allowances.ts";
import { access, whoCan } from "./answers.ts";
import { about, accountDeclaration, declarationsOf } from "./declare.ts";
import { isReserved, objectOf, principalOf } from "./names.ts";
import { resources } from "./resources.ts";
import { abbreviate, spell, spellAccount } from "./spell.ts";
import { type Live, matching, objectsOf, type Visit, visit } from "./survey.ts";

const ANY: Pattern = ["", ""];
const EVERYTHING: readonly Selector[] = [{ kind: "database", path: [ANY] }];

/** Together they read all that is in a schema. */
function contentsOf({ path }: Ref): Declaration[] {
  return ["table", "routine"].map((kind) => about(ref(kind, ...path)));
}

export async function connect(
  platform: Platform<Declaration, Catalog>,
  { host, port }: PostgresqlSettings,
): Promise<Site<Declaration, Catalog>> {
  const readCluster = (): Promise<Live> => platform.read(CLUSTER, []);
  let cluster = await readCluster();
  /** Both are as of the last survey, so that a `*` and what is revoked rest on the same databases. */
  let closed: Visit["closed"] = new Map();
  /** Of the plan that the last survey began. */
  let allowances = new Allowances();
  const listings = new Map<string, Promise<Live>>();

  async function listIn(database: string, { kind, path: [, schemas = ANY] }: Selector): Promise<Ref[]> {
    const live = await getOrCreate(listings, database, () => platform.read(database));
    if (kind.startsWith("foreign")) return objectsOf(live, kind);
    const within = matching(objectsOf(live, "schema"), [schemas]);
    if (kind === "schema") return within;
    const contents = within.flatMap(({ key }) => live.context.contents.get(key) ?? []);
    return contents.filter((object) => object.ref.kind === kind).map((object) => objectOf(object.ref));
  }

  return {
    server: `${host}:${port}`,
    instance: cluster.context.started,
    identity: principalOf(cluster.context.login),

    async list(selector) {
      const [first = ANY] = selector.path;
      const isNamed = literalOf(first) !== undefined;
      if (selector.kind === "role") {
        return [...cluster.context.roles]
          .filter(([name, { login }]) => isNamed || (login === "false" && !isReserved(name)))
          .map(([name]) => roleRef(name));
      }
      const databases = matching(objectsOf(cluster, "database"), [first]);
      if (selector.kind === "database") return databases;
      const found: Ref[][] = [];
      for (const {
        path: [name = ""],
      } of databases)
        if (isNamed || !closed.has(name)) found.push(await listIn(name, selector));
      return found.flat();
    },

    async survey({ objects = EVERYTHING }) {
      listings.clear();
      allowances = new Allowances();
      cluster = await readCluster();
      const selectors = objects.filter(({ kind }) => kind !== "role");
      const outlines = await visit(
        platform,
        cluster,
        selectors.map(({ path: [first = ANY] }) => first),
        [],
      );
      closed = outlines.closed;
      const probes = [...outlines.read].flatMap(([database, outline]) => {
        const patterns = selectors.flatMap(({ path: [first = ANY, schemas = ANY] }) =>
          matches(first, database) ? [schemas] : [],
        );
        return objectsOf(outline, "schema")
          .filter(({ path: [, name = ""] }) => patterns.some((pattern) => matches(pattern, name)))
          .flatMap(contentsOf)
          .concat(about(ref("foreign_server", database)));
      });
      // Any read of the cluster has all memberships, and all grants on databases.
      return { probes: [about(ref("database", CLUSTER)), ...probes], unseen: [...closed.values()] };
    },

    declare(grant) {
      const declarations = declarationsOf(grant);
      for (const declared of declarations) allowances.add(declared);
      return declarations;
    },
    declareAccount: (account) => [accountDeclaration(account)],
    spell(held, live) {
      const entry = spell(held, live);
      return entry && allowances.covers(held, live.context) ? { ...entry, passive: true } : entry;
    },
    spellAccount,
    abbreviate: (on, privileges) => abbreviate(on, privileges, cluster.context.version),

    async whoCan(object, privilege) {
      const [database = ""] = object.path;
      if (object.kind === "role") return whoCan(cluster, cluster, object, privilege);
      const narrow = object.kind === "schema" ? contentsOf(object) : [about(object)];
      const live = await platform.read(database, object.kind === "database" ? undefined : narrow);
      return whoCan(cluster, live, object, privilege);
    },
    async access(isAsked) {
      const whole = await platform.read(CLUSTER);
      return access(whole, await visit(platform, whole, [ANY]), isAsked);
    },
    resources,
  };
}
