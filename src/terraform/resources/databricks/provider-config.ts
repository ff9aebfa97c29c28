import type { Schema, ValuesOf } from "../../../schema/schema.ts";

/**
 * The vendor records the workspace here even where the configuration has no such block. Terraform lets a
 * state keep such a block only in a set, so it is one, where the vendor has a list.
 */
export const providerConfig = {
  provider_config: {
    nesting: "set",
    max: 1,
    computed: true,
    description: "The workspace that this belongs to. Being connected to another is an error.",
    members: { workspace_id: { type: "string", computed: true, description: "The workspace's id." } },
  },
} as const satisfies Schema;

/** For the platform to check, with the client's `requireWorkspace`. */
export function workspaceIdOf({ provider_config }: ValuesOf<typeof providerConfig>): string | undefined {
  return provider_config[0]?.workspace_id || undefined;
}
