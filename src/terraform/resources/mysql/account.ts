import { splitAccount } from "../../../platforms/mysql/names.ts";
import type { Schema, ValuesOf } from "../../../schema/schema.ts";

/** The arguments, id and import id of the resources that are about one account. */
export const accountSchema = {
  user: { type: "string", required: true, identifies: true, description: "The account's name." },
  host: {
    type: "string",
    default: "localhost",
    identifies: true,
    description: "The account's host, or a pattern.",
  },
} as const satisfies Schema;

export function accountId({ user, host }: ValuesOf<typeof accountSchema>): string {
  return `${user}@${host}`;
}

export const accountImport = { forms: ["user@host"], parse: splitAccount, format: accountId };
