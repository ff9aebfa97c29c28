import type { Resource } from "../../resource.ts";
import { database } from "./database.ts";
import { defaultRoles } from "./default-roles.ts";
import { grant } from "./grant.ts";
import { role } from "./role.ts";
import { user } from "./user.ts";
import { userPassword } from "./user-password.ts";

export const MYSQL_RESOURCES: Readonly<Record<string, Resource>> = {
  mysql_database: database,
  mysql_default_roles: defaultRoles,
  mysql_grant: grant,
  mysql_role: role,
  mysql_user: user,
  mysql_user_password: userPassword,
};
