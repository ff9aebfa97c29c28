import type { Declaration } from "../../../platforms/lakeformation/declaration.ts";
import { lakeFormation } from "../../../platforms/lakeformation/index.ts";
import type { LakeContext } from "../../../platforms/lakeformation/model.ts";
import { IAM_ALLOWED_PRINCIPALS, respelt } from "../../../platforms/lakeformation/principals.ts";
import type { Dialect } from "../../dialect.ts";
import { declarationsOf } from "./declare.ts";
import { normalize, parents } from "./names.ts";

export const dialect: Dialect<Declaration, LakeContext, typeof lakeFormation.settings> = {
  entry: lakeFormation,
  kinds: {
    catalog: { description: "The account's own Data Catalog.", parts: [] },
    subcatalog: {
      description: "Another catalog, such as 111122223333:s3tablescatalog/bucket.",
      parts: ["id"],
    },
    database: { description: "A database, or a link to one.", parts: ["database"] },
    all_tables: { description: "All tables of a database, later ones too.", parts: ["database"] },
    table: { description: "A table, a view or a link.", parts: ["database", "table"] },
    filter: {
      description: "A filter on a table's rows and columns.",
      parts: ["database", "table", "filter"],
    },
    location: { description: "A registered location, or a path under one.", parts: ["arn"] },
    tag: { description: "An LF-tag. Each privilege names its values.", parts: ["key"] },
    expression: { description: "A named LF-tag expression itself.", parts: ["name"] },
    tagged_databases: {
      description: "The databases that match domain=sales|marketing & pii=no, or a named expression.",
      parts: ["expression"],
    },
    tagged_tables: {
      description: "The tables that match domain=sales|marketing & pii=no, or a named expression.",
      parts: ["expression"],
    },
  },
  options: { grantable: { type: "flag", extends: true, description: "With the grant option." } },

  principal: respelt,
  aliases(principal) {
    const [, type, name] = /^arn:[\w-]+:iam::\d{12}:(role|user)\/(?:.*\/)?([^/]+)$/.exec(principal) ?? [];
    return name === undefined ? [] : [name, `${type}/${name}`];
  },
  isReserved: (principal) =>
    principal === IAM_ALLOWED_PRINCIPALS || principal.includes(":role/aws-service-role/"),

  normalize,
  parents,
  check: (grant) => void declarationsOf(grant),
  connect: async (platform, settings, signal) =>
    (await import("./site.ts")).connect(platform, settings, signal),
};
