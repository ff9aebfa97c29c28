import type { Schema, ValuesOf } from "../../../schema/schema.ts";
import { common } from "../../resource.ts";
import { accountSchema } from "./account.ts";

export const PASSWORDS = ["plaintext_password", "password", "password_wo"] as const;

export const userSchema = {
  id: common.id,
  ...accountSchema,
  plaintext_password: {
    type: "string",
    sensitive: true,
    digested: true,
    description: "The password. The state holds its SHA-256.",
  },
  password: {
    type: "string",
    sensitive: true,
    conflictsWith: ["plaintext_password", "password_wo"],
    deprecated: "The state holds it in the clear. Use password_wo or plaintext_password.",
    description: "The password, kept in the state as it is.",
  },
  password_wo: {
    type: "string",
    sensitive: true,
    writeOnly: true,
    conflictsWith: ["plaintext_password"],
    requires: ["password_wo_version"],
    description: "The password, kept in neither the plan nor the state.",
  },
  password_wo_version: {
    type: "number",
    requires: ["password_wo"],
    description: "Change it to have `password_wo` written again.",
  },
  auth_plugin: {
    type: "string",
    computed: true,
    description:
      "The authentication plugin. `AWSAuthenticationPlugin` is for RDS IAM, and `aad_auth` for Entra.",
  },
  auth_string_hashed: {
    type: "string",
    sensitive: true,
    computed: true,
    conflictsWith: [...PASSWORDS, "auth_string_hex"],
    description: "What the plugin stores, such as a password's hash.",
  },
  auth_string_hex: {
    type: "string",
    sensitive: true,
    computed: true,
    conflictsWith: [...PASSWORDS, "auth_string_hashed"],
    description: "The same, in hex.",
  },
  aad_identity: {
    nesting: "set",
    max: 1,
    identifies: true,
    description: "The Entra identity of an `aad_auth` account.",
    members: {
      type: {
        type: "string",
        default: "user",
        oneOf: ["user", "group", "service_principal"],
        description: "Its kind.",
      },
      identity: { type: "string", required: true, description: "Its name, or a service principal's id." },
    },
  },
  tls_option: {
    type: "string",
    default: "NONE",
    description:
      "What follows REQUIRE: `NONE`, `SSL`, `X509`, or `SUBJECT`, `ISSUER` and `CIPHER`. Empty leaves it alone.",
  },
  retain_old_password: {
    type: "bool",
    description: "When the password changes, the old one keeps working. MySQL only.",
  },
  discard_old_password: {
    type: "bool",
    default: false,
    description: "Drops a retained password. MySQL only.",
  },
  max_user_connections: {
    type: "number",
    description: "The most connections at once. Removing it lifts the limit.",
  },
  max_statement_time: { type: "number", description: "The longest statement, in seconds. MariaDB only." },
  allow_lockout: common.allow_lockout,
} as const satisfies Schema;

export type User = ValuesOf<typeof userSchema>;
