import type { Declaration } from "../../../platforms/databricks/declaration.ts";
import { databricks } from "../../../platforms/databricks/index.ts";
import type { AclContext } from "../../../platforms/databricks/model.ts";
import type { Dialect } from "../../dialect.ts";
import { check } from "./declare.ts";
import { isInTree, KINDS, parents } from "./names.ts";
import { canonicalPrincipal, prefixed, principalRef } from "./principals.ts";

export const dialect: Dialect<Declaration, AclContext, typeof databricks.settings> = {
  entry: databricks,
  kinds: KINDS,
  options: {},

  principal: canonicalPrincipal,
  aliases: (principal) => [prefixed(principalRef(principal))],
  isReserved: (principal) => principal === "admins" || principal === "users",

  // `/Workspace/a` is another spelling of `/a`.
  normalize: (kind, path) => (isInTree(kind) && path[0] === "Workspace" ? path.slice(1) : path),
  parents,

  check,
  connect: async (platform, settings, signal) =>
    (await import("./site.ts")).connect(platform, settings, signal),
};
