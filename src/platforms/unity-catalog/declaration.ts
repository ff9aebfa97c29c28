import { Fault } from "../../engine/fault.ts";
import { parsePrivileges } from "./privileges.ts";
import { type Securable, unquoted } from "./securables.ts";

export interface Grant {
  /** An e-mail address, an account group's name or an application id. On a share, a recipient's name. */
  readonly principal: string;
  readonly privileges: readonly string[];
}

export interface Declaration {
  readonly securable: Securable;
  /** A principal may come more than once, and then holds the sum. */
  readonly grants: readonly Grant[];
  /** It is about every grant on the securable, or about those of the principals that it names. */
  readonly about: "securable" | "principals";
  /** Whatever else is granted there is revoked. */
  readonly authoritative: boolean;
  /** The workspace that it was recorded in. */
  readonly workspaceId?: string;
}

export function parseGrant({ principal: text, privileges }: Grant): Grant {
  const principal = unquoted(text.trim());
  if (principal) return { principal, privileges: parsePrivileges(privileges) };
  throw new Fault(
    "A principal is empty",
    "Give a user's e-mail address, an account group's name or a service principal's application id.",
    { at: ["grantee"] },
  );
}
