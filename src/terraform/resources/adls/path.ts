import { Fault } from "../../../engine/fault.ts";
import type { Declaration } from "../../../platforms/adls/declaration.ts";
import { adls } from "../../../platforms/adls/index.ts";
import { parseUrlId } from "../../../platforms/adls/location.ts";
import { common, defineResource } from "../../resource.ts";
import {
  amend,
  computed,
  declareShared,
  filesystemName,
  idOf,
  importIdOf,
  observeShared,
  shared,
  UNKNOWN_ACCOUNT,
} from "./shared.ts";
import { timeout } from "./timeouts.ts";

const USE_ACL = "To manage its ACL, use grantwise_adls_acl.";

export const path = defineResource({
  description: "A directory in a Data Lake filesystem, and its ACL.",
  platform: adls,
  schema: {
    ...shared,
    filesystem_name: filesystemName,
    path: {
      type: "string",
      required: true,
      identifies: true,
      description: "From the root. Missing parents are created too.",
    },
    resource: { type: "string", required: true, oneOf: ["directory"], description: "Always `directory`." },
    force_destroy: common.force_destroy,
  },
  overwrites: true,
  holdsResources: true,

  declare(values): Declaration {
    const declared = declareShared(values, values.filesystem_name, values.path, values.ace.length > 0);
    if (declared.at.path === "")
      throw new Fault("The root cannot be created or deleted", USE_ACL, { at: ["path"] });
    return { kind: "directory", ...declared };
  },
  amend,
  observe: (values, preview) => observeShared(values, preview, values.ace.length > 0),
  id: (values, { context }) => idOf(context, values.path),
  computed,
  timeout,
  importing: {
    forms: ["https://<account>.dfs.<suffix>/<filesystem>/<path>"],
    parse(id) {
      const at = parseUrlId(id);
      if (!at?.path) return undefined;
      return {
        id,
        storage_account_id: UNKNOWN_ACCOUNT,
        filesystem_name: at.filesystem,
        path: at.path,
        resource: "directory",
      };
    },
    format: (values) => importIdOf(values, values.filesystem_name, values.path),
    check({ context }) {
      if (context.kind === "file") throw new Fault(`${context.at.path} is a file`, USE_ACL);
    },
  },
  pointers: () => ({ subject: "path", filesystem: "filesystem_name" }),
});
