import { Fault } from "../../../engine/fault.ts";
import type { Credentials } from "../../../platforms/mysql/declaration.ts";
import { canonicalPlugin, PASSWORD_PLUGINS } from "../../../platforms/mysql/names.ts";
import { UNKNOWN, type Values } from "../../../schema/value.ts";
import type { Edit } from "../../resource.ts";
import { PASSWORDS, type User, type userSchema } from "./user-schema.ts";

export function hashHexOf({ auth_string_hashed: text, auth_string_hex: hex }: User): string | undefined {
  if (!hex) return text ? Buffer.from(text).toString("hex") : undefined;
  const [, digits] = /^\s*(?:0x)?((?:[0-9a-f]{2})+)\s*$/i.exec(hex) ?? [];
  if (digits) return digits.toLowerCase();
  throw new Fault("auth_string_hex is not hex", "Give pairs of hex digits, with or without 0x.", {
    at: ["auth_string_hex"],
  });
}

/** Changes when the secret does. A hash comes last, as the vendor copies the server's into the state beside a password. */
function fingerprint(user: User): string | number | undefined {
  return user.plaintext_password || user.password || (user.password_wo_version ?? hashHexOf(user));
}

export function passwordOf(config: User): string | undefined {
  return config.plaintext_password || config.password || config.password_wo || undefined;
}

/** An empty password is most often a variable that was not set, and would let anybody in. */
export function refuseEmptyPassword(config: Values): void {
  const empty = PASSWORDS.find((name) => config[name] === "");
  const { auth_plugin: plugin = null } = config;
  if (!empty || plugin === UNKNOWN || (plugin && !PASSWORD_PLUGINS.includes(canonicalPlugin(String(plugin)))))
    return;
  throw new Fault(`${empty} is empty`, "Anybody could log in. Give a password, or null to manage none.", {
    at: [empty],
  });
}

/** What an edit must write. Taking a password out of the configuration leaves it on the server. */
export function credentialsOf({ prior, planned, config }: Edit<typeof userSchema>): Credentials | undefined {
  const password = passwordOf(config);
  const hashHex = hashHexOf(config);
  const secret = password ? { password } : hashHex && { hashHex };
  if (!prior) return secret || undefined;

  const plugins = [prior, planned].map(({ auth_plugin }) => canonicalPlugin(auth_plugin ?? ""));
  // A new plugin stores the password in its own way, and so needs it again.
  const switchesPlugin = plugins.every(Boolean) && plugins[0] !== plugins[1];
  const writes = secret && (switchesPlugin || fingerprint(prior) !== fingerprint(planned));
  if (writes && password && planned.retain_old_password && !switchesPlugin)
    return { password, oldPassword: "retain" };
  const discards = planned.discard_old_password && (writes || !prior.discard_old_password);
  return writes || discards
    ? { ...(writes && secret), ...(discards && { oldPassword: "discard" }) }
    : undefined;
}
