import { Fault } from "../../../engine/fault.ts";
import type { Declaration } from "../../../platforms/mysql/declaration.ts";
import { mysql } from "../../../platforms/mysql/index.ts";
import { canonicalEncoding, checkedName } from "../../../platforms/mysql/names.ts";
import { common, defineResource } from "../../resource.ts";

export const database = defineResource({
  description: "A database.",
  platform: mysql,
  schema: {
    id: common.id,
    name: { type: "string", required: true, identifies: true, description: "The database's name." },
    default_character_set: {
      type: "string",
      default: "utf8mb4",
      description: "Empty leaves it to the server.",
    },
    default_collation: {
      type: "string",
      default: "utf8mb4_general_ci",
      description: "Empty leaves it to the server.",
    },
    force_destroy: common.force_destroy,
  },

  declare(values): Declaration {
    const charset = canonicalEncoding(values.default_character_set) || undefined;
    const collation = canonicalEncoding(values.default_collation) || undefined;
    const [owner] = collation?.split("_") ?? [];
    if (charset && owner && owner !== charset && !owner.startsWith("uca")) {
      throw new Fault(
        `${collation} is not a collation of ${charset}`,
        `Set default_collation to one of ${charset}'s, or to "" for its default.`,
        { at: ["default_collation"] },
      );
    }
    return { kind: "database", name: checkedName("database", values.name, "name"), charset, collation };
  },
  observe: (values, { entity }) => ({
    default_character_set: values.default_character_set && entity?.settings.charset,
    default_collation: values.default_collation && entity?.settings.collation,
  }),
  id: ({ name }) => name,
  importing: { forms: ["name"], parse: (name) => ({ name }), format: ({ name }) => name },
  pointers: () => ({ subject: "name", encoding: "default_collation" }),
});
