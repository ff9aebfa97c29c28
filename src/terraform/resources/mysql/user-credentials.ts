import { Fault } from "../../../engine/fault.ts";
import type { Credentials } from "../../../platforms/mysql/declaration.ts";
import { canonicalPlugin } from "../../../platforms/mysql/names.ts";
import type { Edit } from "../../resource.ts";
import type { User, userSchema } from "./user-schema.ts";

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

/** What an edit must write. Taking a password out of the configuration leaves it on the server. */
export function credentialsOf({ prior, planned, config }: Edit<typeof userSchema>): Credentials | undefined {
  const password = config.plaintext_password || config.password || config.password_wo || undefined;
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
