import type { Schema, ValuesOf } from "../../../schema/schema.ts";
import { common } from "../../resource.ts";

export const roleSchema = {
  id: common.id,
  name: { type: "string", required: true, identifies: true, description: "Changing it renames the role." },
  password: {
    type: "string",
    sensitive: true,
    conflictsWith: ["password_wo"],
    description: "The password, or its MD5 or SCRAM hash. `NULL` removes it.",
  },
  password_wo: {
    type: "string",
    sensitive: true,
    writeOnly: true,
    requires: ["password_wo_version"],
    description: "A password that stays out of plans and the state.",
  },
  password_wo_version: { type: "string", description: "Change it to have `password_wo` written again." },
  roles: {
    type: "set(string)",
    computed: true,
    description: "All the roles that it is a member of. Left out, its memberships are left alone.",
  },
  login: { type: "bool", default: false, description: "Whether it may log in." },
  superuser: { type: "bool", default: false, description: "Whether it passes every check." },
  create_database: { type: "bool", default: false, description: "Whether it may create databases." },
  create_role: { type: "bool", default: false, description: "Whether it may create roles." },
  inherit: {
    type: "bool",
    default: true,
    description: "Whether it has its roles' privileges without SET ROLE.",
  },
  replication: { type: "bool", default: false, description: "Whether it may start replication." },
  bypass_row_level_security: {
    type: "bool",
    default: false,
    description: "Whether it passes every row policy.",
  },
  connection_limit: {
    type: "number",
    default: -1,
    description: "The most sessions at once. -1 means no limit.",
  },
  valid_until: {
    type: "string",
    default: "infinity",
    description: "When the password expires, such as `2031-01-31`. A time without a zone is in UTC.",
  },
  search_path: { type: "list(string)", default: [], description: "The schemas that its sessions search." },
  statement_timeout: { type: "number", default: 0, description: "In milliseconds. 0 leaves the server's." },
  idle_in_transaction_session_timeout: {
    type: "number",
    default: 0,
    description: "In milliseconds. 0 leaves the server's.",
  },
  assume_role: { type: "string", default: "", description: "The role that its sessions switch to." },
  skip_drop_role: {
    type: "bool",
    default: false,
    governs: true,
    description: "`true` has a destroy leave the role as it is.",
  },
  skip_reassign_owned: {
    type: "bool",
    default: false,
    governs: true,
    description:
      "`true` has a destroy refuse while the role owns anything, which otherwise passes to the operator.",
  },
  encrypted_password: {
    type: "bool",
    default: true,
    unsupported: "PostgreSQL has stored only hashed passwords since version 10. Remove it.",
    description: "Whether the password is stored hashed.",
  },
  encrypted: {
    type: "string",
    governs: true,
    deprecated: "It has no effect. Remove it.",
    description: "Unused.",
  },
  allow_lockout: common.allow_lockout,
} as const satisfies Schema;

export type Role = ValuesOf<typeof roleSchema>;
