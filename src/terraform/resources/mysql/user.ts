import { Fault, isFault } from "../../../engine/fault.ts";
import type { Declaration } from "../../../platforms/mysql/declaration.ts";
import { mysql } from "../../../platforms/mysql/index.ts";
import { AWS_PLUGIN, canonicalPlugin, ENTRA_PLUGIN, userName } from "../../../platforms/mysql/names.ts";
import { canonicalRequirement } from "../../../platforms/mysql/requirement.ts";
import { defineResource } from "../../resource.ts";
import { accountId, accountImport } from "./account.ts";
import { credentialsOf, hashHexOf, passwordOf, refuseEmptyPassword } from "./user-credentials.ts";
import { type User, userSchema } from "./user-schema.ts";

const LIMITS = ["max_user_connections", "max_statement_time"] as const;

function pluginOf(values: User): string | undefined {
  const plugin = canonicalPlugin(values.auth_plugin ?? "") || undefined;
  const problems: [boolean, string, string][] = [
    [!plugin && hashHexOf(values) !== undefined, "A hash needs auth_plugin", "Name the plugin that made it."],
    [
      plugin === AWS_PLUGIN && values.host === "localhost",
      "IAM logins never come from localhost",
      'Set host, such as "%".',
    ],
    [
      plugin !== ENTRA_PLUGIN && values.aad_identity.length > 0,
      "aad_identity needs its plugin",
      `Set auth_plugin = "${ENTRA_PLUGIN}".`,
    ],
  ];
  const [, summary, detail = ""] = problems.find(([found]) => found) ?? [];
  if (summary) throw new Fault(summary, detail, { at: ["auth_plugin"] });
  return plugin;
}

function limitOf(values: User, name: (typeof LIMITS)[number]): string | undefined {
  const limit = values[name];
  if (limit === null) return undefined;
  // The server keeps six decimals of a time.
  const stored = Number(limit.toFixed(name === "max_statement_time" ? 6 : 0));
  if (limit >= 0 && stored === limit && limit < 2 ** 31) return String(limit);
  throw new Fault(
    `${name} cannot be ${limit}`,
    "Give a count or a time that is not negative. 0 means no limit.",
    { at: [name] },
  );
}

export const user = defineResource({
  description: "An account. Every change but its name and host is made in place, so its grants stay.",
  platform: mysql,
  schema: userSchema,

  check: refuseEmptyPassword,
  declare(values): Declaration {
    hashHexOf(values);
    return {
      kind: "user",
      account: userName(values.user, values.host),
      settings: {
        plugin: pluginOf(values),
        require: values.tls_option ? canonicalRequirement(values.tls_option, "tls_option") : undefined,
        max_user_connections: limitOf(values, "max_user_connections"),
        max_statement_time: limitOf(values, "max_statement_time"),
      },
      entra: values.aad_identity[0],
    };
  },

  amend(declared, edit) {
    if (declared.kind !== "user") return declared;
    if (!edit.prior && declared.settings.plugin === ENTRA_PLUGIN && !declared.entra) {
      throw new Fault(`${ENTRA_PLUGIN} needs aad_identity`, "Add the block, naming the identity.", {
        at: ["auth_plugin"],
      });
    }
    const lifted = LIMITS.filter((name) => edit.prior?.[name] && edit.planned[name] === null);
    const settings = { ...declared.settings, ...Object.fromEntries(lifted.map((name) => [name, "0"])) };
    const credentials = credentialsOf(edit);
    const standingPassword = passwordOf(edit.config);
    return {
      ...declared,
      settings,
      ...(credentials && { credentials }),
      ...(standingPassword && { standingPassword }),
    };
  },

  observe(values, { entity }) {
    const settings = entity?.settings ?? {};
    const limits = LIMITS.filter((name) => values[name] !== null).map((name) => [
      name,
      Number(settings[name]),
    ]);
    return {
      auth_plugin: settings.plugin,
      tls_option: values.tls_option && settings.require,
      ...Object.fromEntries(limits),
    };
  },

  id: accountId,
  computed: ({ auth_plugin }, { entity }) => ({ auth_plugin: auth_plugin ?? entity?.settings.plugin }),
  // The server's hash is never copied into a state.
  predict: ({ auth_string_hashed, auth_string_hex }) => ({ auth_string_hashed, auth_string_hex }),

  // A refresh by the vendor cuts a requirement to its first word, which says nothing of the account.
  upgrade({ tls_option }) {
    try {
      if (tls_option) canonicalRequirement(tls_option, "tls_option");
      return {};
    } catch (error) {
      if (isFault(error)) return { tls_option: "" };
      throw error;
    }
  },

  importing: accountImport,
  pointers: () => ({ subject: "user", plugin: "auth_plugin" }),
});
