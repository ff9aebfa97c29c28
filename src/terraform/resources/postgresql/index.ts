import type { Resource } from "../../resource.ts";
import { defaultPrivileges } from "./default-privileges.ts";
import { grant } from "./grant.ts";
import { grantRole } from "./grant-role.ts";
import { role } from "./role.ts";

export const POSTGRESQL_RESOURCES: Readonly<Record<string, Resource>> = {
  postgresql_default_privileges: defaultPrivileges,
  postgresql_grant: grant,
  postgresql_grant_role: grantRole,
  postgresql_role: role,
};
