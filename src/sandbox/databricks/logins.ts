export interface Login {
  readonly description: string;
  readonly principal: string;
  /** A user's personal access token, or a service principal's OAuth secret. */
  readonly secret: string;
  readonly authType: "pat" | "oauth-m2m";
}

/** Who one can be at the start. The first is the default. */
export const databricksLogins = {
  user: {
    description: "engineer@example.com, in data-engineers; not an admin",
    principal: "engineer@example.com",
    secret: "sandbox-user-token",
    authType: "pat",
  },
  "service-principal": {
    description: "the application etl, in data-engineers; not an admin",
    principal: "0e71e71e-0000-4000-8000-000000000001",
    secret: "sandbox-client-secret",
    authType: "oauth-m2m",
  },
  admin: {
    description: "admin@example.com, admin of the workspace and the metastore",
    principal: "admin@example.com",
    secret: "sandbox-admin-token",
    authType: "pat",
  },
  analyst: {
    description: "analyst@example.com, in analysts; manages nothing",
    principal: "analyst@example.com",
    secret: "sandbox-analyst-token",
    authType: "pat",
  },
} as const satisfies Record<string, Login>;

export type LoginName = keyof typeof databricksLogins;
