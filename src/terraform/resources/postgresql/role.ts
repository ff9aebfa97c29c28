import { sortedUnique } from "../../../engine/collections.ts";
import { Fault } from "../../../engine/fault.ts";
import type { Declaration } from "../../../platforms/postgresql/declaration.ts";
import { postgresql } from "../../../platforms/postgresql/index.ts";
import { MEMBER, roleName } from "../../../platforms/postgresql/model.ts";
import { checkedName, checkedRole } from "../../../platforms/postgresql/names.ts";
import { checkedExpiry, FLAGS, type Flag } from "../../../platforms/postgresql/role-settings.ts";
import { defineResource, type Edit } from "../../resource.ts";
import { type Role, roleSchema } from "./role-schema.ts";

const FLAG_NAMES = Object.keys(FLAGS) as Flag[];

/** Each number's least value. */
const NUMBERS = { connection_limit: -1, statement_timeout: 0, idle_in_transaction_session_timeout: 0 };
const NUMBER_NAMES = Object.keys(NUMBERS) as (keyof typeof NUMBERS)[];

function numberOf(values: Role, name: keyof typeof NUMBERS): string {
  const value = values[name];
  if (Number.isInteger(value) && value >= NUMBERS[name] && value < 2 ** 31) return String(value);
  throw new Fault(
    `${name} cannot be ${value}`,
    `Give a whole number from ${NUMBERS[name]} to ${2 ** 31 - 1}.`,
    { at: [name] },
  );
}

/** What an edit must write. Taking a password out of the configuration leaves it on the server. */
function passwordOf({ prior, planned, config }: Edit<typeof roleSchema>): string | undefined {
  const password = config.password || config.password_wo;
  // A rename clears an MD5 password, whose salt is the name.
  const marks = ({ name, password, password_wo_version }: Role): string =>
    JSON.stringify([name, password || null, password_wo_version || null]);
  if (!password || (prior && marks(prior) === marks(planned))) return undefined;
  return password.toUpperCase() === "NULL" ? "" : password;
}

export const role = defineResource({
  description: "A role. Every change is made in place, so its grants stay.",
  platform: postgresql,
  schema: roleSchema,
  movesInPlace: true,

  declare: (values): Declaration => ({
    kind: "role",
    name: checkedRole(values.name, "name"),
    settings: {
      ...Object.fromEntries(FLAG_NAMES.map((name) => [name, String(values[name])])),
      ...Object.fromEntries(NUMBER_NAMES.map((name) => [name, numberOf(values, name)])),
      valid_until: checkedExpiry(values.valid_until, "valid_until"),
      search_path: JSON.stringify(values.search_path.map((name) => name && checkedName(name, "search_path"))),
      assume_role: values.assume_role && checkedRole(values.assume_role, "assume_role"),
    },
    roles: values.roles ? sortedUnique(values.roles.map((name) => checkedRole(name, "roles"))) : undefined,
    tenure: values.skip_drop_role ? "borrowed" : "owned",
    reassigns: !values.skip_reassign_owned,
  }),

  amend(declared, edit) {
    if (declared.kind !== "role") return declared;
    const { prior } = edit;
    const password = passwordOf(edit);
    return {
      ...declared,
      // Even a role that is to outlive its block is never taken over, and is taken back if its create fails.
      ...(!prior && { tenure: "owned" }),
      ...(prior && prior.name !== declared.name && { formerName: prior.name }),
      ...(password !== undefined && { password }),
    };
  },

  observe(values, { entity, held }) {
    const settings = entity?.settings ?? {};
    const expiry = settings.valid_until;
    return {
      ...Object.fromEntries(FLAG_NAMES.map((name) => [name, settings[name] === "true"])),
      ...Object.fromEntries(NUMBER_NAMES.map((name) => [name, Number(settings[name])])),
      valid_until: expiry === checkedExpiry(values.valid_until, "valid_until") ? values.valid_until : expiry,
      search_path: JSON.parse(settings.search_path ?? "[]"),
      assume_role: settings.assume_role,
      roles: values.roles && held.filter(({ name }) => name === MEMBER).map(({ on }) => roleName(on)),
    };
  },

  id: ({ name }) => name,
  importing: {
    forms: ["the role's name"],
    parse: (name) => ({ name, roles: [] }),
    format: ({ name }) => name,
  },
  pointers: ({ roles }) => ({ subject: "name", object: "roles", grants: roles ? "roles" : "name" }),
});
