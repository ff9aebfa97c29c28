import { Fault } from "../../../engine/fault.ts";
import type { Preview } from "../../../engine/outcome.ts";
import {
  declarePermissions,
  type Entry,
  levelFault,
  principalOf,
  sharedFault,
} from "../../../platforms/databricks/declaration.ts";
import { databricks } from "../../../platforms/databricks/index.ts";
import { type AclContext, formatId, parseId, typeOf } from "../../../platforms/databricks/model.ts";
import { OWNER } from "../../../platforms/databricks/object-types.ts";
import { entryOf } from "../../../platforms/databricks/wire.ts";
import { instancesOf } from "../../../schema/complete.ts";
import type { Schema, ValuesOf } from "../../../schema/schema.ts";
import { common, defineResource } from "../../resource.ts";
import { providerConfig, workspaceIdOf } from "./provider-config.ts";
import { targetArguments, targetOf, targetSchema } from "./targets.ts";

const accessControl = {
  permission_level: { type: "string", description: "One of the levels of the object's type." },
  user_name: { type: "string", description: "A user's e-mail address, in any case." },
  group_name: { type: "string", description: "A group's name, in its exact case." },
  service_principal_name: { type: "string", description: "A service principal's application id." },
} as const satisfies Schema;

const schema = {
  id: common.id,
  ...targetSchema,
  access_control: {
    nesting: "set",
    min: 1,
    members: accessControl,
    description: "A level for one principal.",
  },
  object_type: { type: "string", computed: true, description: "The vendor's name for the object's type." },
  authoritative: {
    ...common.authoritative,
    description: "`false` owns only the entries of the principals that the block names.",
  },
  allow_lockout: common.allow_lockout,
  ...providerConfig,
} as const satisfies Schema;

type Block = ValuesOf<typeof schema>;
type Control = ValuesOf<typeof accessControl>;

const KINDS = [
  ["user_name", "user"],
  ["group_name", "group"],
  ["service_principal_name", "service-principal"],
] as const;

export const permissions = defineResource({
  description: "The direct permissions of one workspace object.",
  platform: databricks,
  schema,
  overwrites: true,

  check(config) {
    const [target] = targetArguments(config);
    for (const { permission_level: level } of instancesOf(config.access_control)) {
      const fault = target && typeof level === "string" && levelFault(target.segment, level);
      if (fault) throw fault;
    }
  },

  declare: (values) =>
    declarePermissions({
      target: targetOf(values),
      entries: values.access_control.map(entryFrom),
      authoritative: values.authoritative !== false,
      workspaceId: workspaceIdOf(values),
      // The vendor's states have "" for the names that are not set, where ours have null.
      adopted: values.access_control.some((control) => KINDS.some(([name]) => control[name] === "")),
    }),

  observe: (values, preview) => ({ access_control: observed(values.access_control, preview) }),
  id: (values, { context }) => values.id ?? formatId(context.object),
  computed: objectType,
  predict: objectType,

  importing: {
    forms: [
      "/<type>/<id>, such as /clusters/0101-120000-abcd1234, /sql/warehouses/ab12 or /authorization/tokens",
    ],
    parse(id) {
      const object = parseId(id);
      return object && { [typeOf(object).argument]: object.id };
    },
    format: (values) => formatId({ id: "<id>", ...targetOf(values) }),
    check({ context }) {
      if (context.isShared) throw sharedFault();
    },
  },

  // Terraform cannot point at a set of blocks, so a notice about the entries points at the object.
  pointers: (values) => ({ subject: targetArguments(values)[0]?.name ?? "access_control" }),
});

function objectType(values: Block): Partial<Block> {
  const target = targetOf(values);
  return { object_type: values.object_type ?? (typeOf(target).label || target.id) };
}

function entryFrom(control: Control): Entry {
  const [named, ...others] = KINDS.flatMap(([field, kind]) => {
    const name = control[field];
    return name?.trim() ? [{ kind, name }] : [];
  });
  if (named && others.length === 0 && control.permission_level)
    return { ...named, level: control.permission_level };
  throw new Fault(
    "An access_control block is incomplete or ambiguous",
    `It needs permission_level and exactly one of ${KINDS.map(([field]) => field).join(", ")}. ` +
      `Found: ${JSON.stringify(control, (_, value) => value || undefined)}`,
    { at: ["grants"] },
  );
}

/** What still holds keeps its spelling. An owner that was never declared shows only in an import. */
function observed(
  controls: readonly Control[],
  { held, adds, claim, context }: Preview<AclContext>,
): Control[] {
  const keyOf = (control: Control): string => principalOf(entryFrom(control)).key;
  const changed = new Set(adds.map(({ to }) => to.key));
  const standing = controls.filter((control) => !changed.has(keyOf(control)));
  const shown = new Set(standing.map(keyOf));
  for (const { to, name } of controls.length > 0 ? claim.wants : []) {
    if (name === OWNER && !changed.has(to.key)) shown.add(to.key);
  }
  const unset = { user_name: null, group_name: null, service_principal_name: null };
  const others = held.filter(({ to }) => !shown.has(to.key));
  return [...standing, ...others.map((fact) => ({ ...unset, ...entryOf(fact, context.applications) }))];
}
