import type { Declaration } from "../../../platforms/adls/declaration.ts";
import { adls } from "../../../platforms/adls/index.ts";
import { parseUrlId } from "../../../platforms/adls/location.ts";
import { defineResource } from "../../resource.ts";
import {
  amend,
  computed,
  declareShared,
  filesystemName,
  idOf,
  importIdOf,
  observeOwnership,
  observeShared,
  shared,
  UNKNOWN_ACCOUNT,
} from "./shared.ts";
import { timeout } from "./timeouts.ts";

const { nesting, description, members } = shared.ace;

export const acl = defineResource({
  description: "The ACL of a path or a root that exists. It never creates or deletes data.",
  platform: adls,
  schema: {
    ...shared,
    ace: { nesting, description, members },
    filesystem_name: filesystemName,
    path: {
      type: "string",
      default: "/",
      identifies: true,
      description: "A directory or a file, from the root.",
    },
    recursive: {
      type: "bool",
      governs: true,
      description:
        "`true` gives the declared entries to every path below. Their other entries stay, unless `authoritative = true` is spelt out.",
    },
    traverse: {
      type: "bool",
      governs: true,
      description: "`true` gives each grantee the `--x` that it needs on every directory above.",
    },
    drift: {
      type: "string",
      governs: true,
      description:
        "What a refresh found to differ in a recursive block. It stays until an apply has finished the whole tree.",
      unsupported: "Grantwise sets it. Remove it.",
    },
  },
  overwrites: true,

  declare: (values): Declaration => ({
    kind: "acl",
    ...declareShared(values, values.filesystem_name, values.path, true),
    recursive: !values.recursive ? undefined : values.authoritative ? "set" : "modify",
    unfinished: values.drift !== null,
    traverse: values.traverse === true,
  }),
  amend,
  observe(values, preview) {
    if (!values.recursive) return observeShared(values, preview, true);
    // The entries stay as they were last applied, since those are what a later change must withdraw from the tree.
    const missing = preview.adds.length > 0 ? ["declared entries are missing or differ"] : [];
    const extra = preview.removes.length > 0 ? ["undeclared access is held"] : [];
    return { ...observeOwnership(values, preview), drift: [...missing, ...extra].join("; ") || values.drift };
  },
  id: (_, { context }) => idOf(context, context.at.path),
  computed,
  timeout,
  importing: {
    forms: [
      "https://<account>.dfs.<suffix>/<filesystem>/<path>",
      "https://<account>.dfs.<suffix>/<filesystem>/",
    ],
    parse(id) {
      const at = parseUrlId(id);
      return (
        at && {
          id,
          storage_account_id: UNKNOWN_ACCOUNT,
          filesystem_name: at.filesystem,
          path: at.path || "/",
        }
      );
    },
    format: (values) => importIdOf(values, values.filesystem_name, values.path.replace(/^\/+/, "")),
  },
  pointers: () => ({ subject: "path", filesystem: "filesystem_name" }),
});
