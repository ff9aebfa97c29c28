import {
  checkProperties,
  type Declaration,
  formatProperties,
  parseProperties,
} from "../../../platforms/adls/declaration.ts";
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

export const filesystem = defineResource({
  description: "A Data Lake filesystem, and the ACL of its root.",
  platform: adls,
  schema: {
    ...shared,
    name: filesystemName,
    properties: { type: "map(string)", description: "Metadata, with each value in base64." },
    default_encryption_scope: {
      type: "string",
      computed: true,
      identifies: true,
      description: "The encryption scope of new files.",
    },
    force_destroy: common.force_destroy,
  },
  overwrites: true,
  holdsResources: true,

  declare(values): Declaration {
    if (values.id === null) checkProperties(values.properties ?? {});
    return {
      kind: "filesystem",
      ...declareShared(values, values.name, "", values.ace.length > 0),
      properties: formatProperties(values.properties ?? {}),
      encryptionScope: values.default_encryption_scope || undefined,
    };
  },
  amend,
  observe(values, preview) {
    const { properties = "", encryptionScope } = preview.entity?.settings ?? {};
    return {
      ...observeShared(values, preview, values.ace.length > 0),
      properties:
        properties === formatProperties(values.properties ?? {})
          ? values.properties
          : parseProperties(properties),
      default_encryption_scope: encryptionScope,
    };
  },
  id: (_, { context }) => idOf(context),
  computed: (values, outcome) => ({
    ...computed(values, outcome),
    default_encryption_scope: outcome.entity?.settings.encryptionScope,
  }),
  timeout,
  // The vendor's refresh stores an empty map where none was configured.
  upgrade: ({ properties, base_entries }) =>
    base_entries === null && formatProperties(properties ?? {}) === "" ? { properties: null } : {},
  importing: {
    forms: ["https://<account>.dfs.<suffix>/<name>"],
    parse(id) {
      const at = parseUrlId(id);
      return at?.path === "" ? { id, storage_account_id: UNKNOWN_ACCOUNT, name: at.filesystem } : undefined;
    },
    format: (values) => importIdOf(values, values.name),
  },
  pointers: () => ({ subject: "name", filesystem: "name" }),
});
