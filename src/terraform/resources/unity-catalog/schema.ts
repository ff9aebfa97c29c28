import type { Declaration, Grant } from "../../../platforms/unity-catalog/declaration.ts";
import { parseGrant } from "../../../platforms/unity-catalog/declaration.ts";
import type { Schema, ValuesOf } from "../../../schema/schema.ts";
import { common } from "../../resource.ts";
import { providerConfig, workspaceIdOf } from "../databricks/provider-config.ts";
import { securableOf, targetSchema } from "./target.ts";

/** What both resources have. */
export const sharedSchema = {
  id: common.id,
  ...targetSchema,
  ...providerConfig,
  authoritative: common.authoritative,
  allow_lockout: common.allow_lockout,
} as const satisfies Schema;

export const grantSchema = {
  principal: {
    type: "string",
    required: true,
    description:
      "A user's e-mail address, an account group's name, an application id, or a share's recipient.",
  },
  privileges: {
    type: "set(string)",
    required: true,
    description: "All that it holds there, in any case and with spaces or underscores. Empty means nothing.",
  },
} as const satisfies Schema;

export function declaration(
  values: ValuesOf<typeof sharedSchema>,
  about: Declaration["about"],
  grants: readonly Grant[],
): Declaration {
  return {
    securable: securableOf(values),
    grants: grants.map(parseGrant),
    about,
    authoritative: values.authoritative !== false,
    workspaceId: workspaceIdOf(values),
  };
}
