import { type Address, parseAddress } from "../../../connect/address.ts";
import { rdsTokens } from "../../../connect/aws/identity.ts";
import { entraDatabaseTokens } from "../../../connect/azure/identity.ts";
import { isLocal, type Route, routeTo } from "../../../connect/dial.ts";
import { readCertificates, readClientIdentity } from "../../../connect/pem.ts";
import { requireSafeForCleartext, type Tls } from "../../../connect/tls.ts";
import type { TokenSource } from "../../../connect/token.ts";
import { Fault } from "../../../engine/fault.ts";
import { refuseEmpty } from "../../../schema/settings.ts";
import { type PostgresqlSettings, type SslMode, useAuthProxy } from "../settings.ts";

const LONGEST_WAIT_SECONDS = 600;

export const useVerifiedTls = `Set sslmode = "verify-full", and give the server's authority as sslrootcert.`;

export interface PostgresqlTls extends Tls {
  /** Whether the certificate must come from a trusted authority, whatever name it is for. */
  readonly checksAuthority: boolean;
}

/** The settings, checked against each other and with their files read. */
export interface Login {
  readonly route: Route;
  readonly server: Address;
  /** The ways to try, in order. Undefined is without TLS. */
  readonly channels: readonly (PostgresqlTls | undefined)[];
  readonly username: string;
  /** Without one, the password file is asked. */
  readonly password: TokenSource | undefined;
  readonly seconds: number;
}

export function usesTokens(settings: PostgresqlSettings): boolean {
  return Boolean(settings.aws_rds_iam_auth || settings.azure_identity_auth);
}

export async function loginOf(settings: PostgresqlSettings): Promise<Login> {
  if (settings.scheme === "gcppostgres")
    throw new Fault("gcppostgres is not supported", useAuthProxy, { at: ["scheme"] });
  refuseEmpty(settings, ["host", "database", "username"], []);
  const { route, server } = routeOf(settings);
  const channels = await channelsOf(settings, route, server.host);
  if (usesTokens(settings)) {
    for (const tls of channels) requireSafeForCleartext(route, tls, useVerifiedTls, ["sslmode"]);
  }
  const { username, connect_timeout: seconds } = settings;
  return {
    route,
    server,
    channels,
    username,
    password: passwordOf(settings, server),
    seconds: seconds > 0 ? Math.min(seconds, LONGEST_WAIT_SECONDS) : LONGEST_WAIT_SECONDS,
  };
}

function routeOf(settings: PostgresqlSettings): Pick<Login, "route" | "server"> {
  const { port } = settings;
  const host = settings.host.trim();
  const at = ["host"];
  if (!Number.isInteger(port) || port < 1 || port > 65535) {
    throw new Fault(`port cannot be ${port}`, "Give a number from 1 to 65535.", { at: ["port"] });
  }
  if (host.startsWith("/")) {
    return {
      route: { target: { path: `${host}/.s.PGSQL.${port}` }, at },
      server: { host: "localhost", port },
    };
  }
  const target = parseAddress(host, port);
  // A connection string pasted by mistake holds a password, so the value is not shown.
  if (!target)
    throw new Fault(
      "Invalid PostgreSQL host",
      "Write one host name, an IP address or a socket's folder, with no scheme or user.",
      { at },
    );
  return { route: routeTo(target, settings, at), server: target };
}

function modeOf({ scheme, sslmode, ssl_mode, sslrootcert }: PostgresqlSettings, route: Route): SslMode {
  // As in libpq, a socket never has TLS, and the public authorities vouch for nothing but a name.
  if ("path" in route.target) return "disable";
  if (scheme === "awspostgres" || sslrootcert === "system") return "verify-full";
  return sslmode ?? ssl_mode ?? (isLocal(route) ? "prefer" : "require");
}

async function channelsOf(
  settings: PostgresqlSettings,
  route: Route,
  serverName: string,
): Promise<Login["channels"]> {
  const mode = modeOf(settings, route);
  if (mode === "disable") return [undefined];
  const { sslrootcert: root, clientcert } = settings;
  const { cert, key } = clientcert[0] ?? { cert: settings.sslcert, key: settings.sslkey };
  const at = ["clientcert"];
  if (!cert !== !key)
    throw new Fault("Incomplete client certificate", "Give both the certificate and its key.", { at });
  const ca =
    root && root !== "system" ? await readCertificates({ value: root, at: ["sslrootcert"] }) : undefined;
  const tls: PostgresqlTls = {
    serverName,
    ca,
    verify: mode === "verify-full",
    checksAuthority: mode.startsWith("verify") || (mode === "require" && ca !== undefined),
    ...(cert && key && (await readClientIdentity({ value: cert, at }, { value: key, at }))),
  };
  if (mode === "allow") return [undefined, tls];
  return mode === "prefer" ? [tls, undefined] : [tls];
}

function passwordOf(settings: PostgresqlSettings, server: Address): TokenSource | undefined {
  const { password, aws_rds_iam_auth: aws, azure_identity_auth: azure } = settings;
  if (aws && azure) {
    throw new Fault("Two kinds of token login", "Remove aws_rds_iam_auth or azure_identity_auth.", {
      at: ["aws_rds_iam_auth"],
    });
  }
  if (azure) {
    const identity = { tenant_id: settings.azure_tenant_id, environment: process.env.AZURE_ENVIRONMENT };
    return entraDatabaseTokens(identity, ["azure_identity_auth"]);
  }
  if (!aws) return password === null ? undefined : async () => password;
  const identity = {
    region: settings.aws_rds_iam_region,
    profile: settings.aws_rds_iam_profile,
    role_arn: settings.aws_rds_iam_provider_role_arn,
  };
  return rdsTokens(identity, server, settings.username, ["aws_rds_iam_auth"]);
}
