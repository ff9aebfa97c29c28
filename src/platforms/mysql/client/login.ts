import { type Address, parseAddress } from "../../../connect/address.ts";
import { rdsTokens } from "../../../connect/aws/identity.ts";
import { type AzureIdentity, entraDatabaseTokens } from "../../../connect/azure/identity.ts";
import type { Route } from "../../../connect/dial.ts";
import { type PemSource, readCertificates, readClientIdentity } from "../../../connect/pem.ts";
import { requireSafeForCleartext, type Tls } from "../../../connect/tls.ts";
import type { TokenSource } from "../../../connect/token.ts";
import { Fault } from "../../../engine/fault.ts";
import { type MysqlSettings, mysqlSettings } from "../settings.ts";
import { type ConnectionParams, parseParams } from "./params.ts";
import { routeOf, tokenIssuerOf } from "./route.ts";

/** The settings, checked against each other and with their files read. */
export interface Login {
  readonly route: Route;
  readonly tls: Tls | undefined;
  readonly username: string;
  readonly password: TokenSource;
  readonly issuer: ReturnType<typeof tokenIssuerOf>;
  /** Whether the server may ask for the password as it is. */
  readonly cleartext: boolean;
  readonly params: ConnectionParams;
}

export const useVerifiedTls = `Set tls = "true", or give the server's authority as custom_tls.ca_cert.`;

export function usesTls(settings: MysqlSettings): boolean {
  return settings.custom_tls.length > 0 || settings.tls !== "false";
}

export async function loginOf(settings: MysqlSettings): Promise<Login> {
  const route = routeOf(settings);
  const { username } = settings;
  if (!username) {
    const way = username === null ? "Set username, or MYSQL_USERNAME," : "It is empty. Set it";
    throw new Fault("No MySQL username", `${way} to the account that manages access.`, { at: ["username"] });
  }
  const server = serverBehind(route, settings);
  const tls = await tlsOf(settings, server.host);
  const issuer = tokenIssuerOf(settings);
  const cleartext = issuer !== undefined || settings.authentication_plugin === "cleartext";
  if (cleartext) requireSafeForCleartext(route, tls, useVerifiedTls, ["tls"]);
  const password = passwordOf(settings, server, username);
  return {
    route,
    tls,
    username,
    password,
    issuer,
    cleartext,
    params: parseParams(settings.conn_params ?? {}),
  };
}

/** The server as it knows itself, which differs from the endpoint when that is a tunnel. */
function serverBehind({ target }: Route, settings: MysqlSettings): Address {
  const reached = "path" in target ? { host: "localhost", port: 3306 } : target;
  const name = settings.tls_server_name?.trim();
  if (!name) return reached;
  const at = ["tls_server_name"];
  if (!usesTls(settings)) {
    throw new Fault("tls_server_name needs TLS", `Set tls = "true" or add custom_tls, or remove it.`, { at });
  }
  const server = parseAddress(name, reached.port);
  if (server) return server;
  throw new Fault("Invalid tls_server_name", "Write the host name or IP address in the certificate.", { at });
}

async function tlsOf(settings: MysqlSettings, serverName: string): Promise<Tls | undefined> {
  const [custom] = settings.custom_tls;
  if (!custom) return usesTls(settings) ? { verify: settings.tls === "true", serverName } : undefined;
  const [ca, cert, key] = (["ca_cert", "client_cert", "client_key"] as const).map(
    (name): PemSource | undefined =>
      custom[name] ? { value: custom[name], at: ["custom_tls", 0, name] } : undefined,
  );
  if (!cert !== !key) {
    throw new Fault("Incomplete client certificate", "Give both client_cert and client_key, or neither.", {
      at: ["custom_tls", 0, cert ? "client_key" : "client_cert"],
    });
  }
  return {
    verify: true,
    serverName,
    ca: ca && (await readCertificates(ca)),
    ...(cert && key && (await readClientIdentity(cert, key))),
  };
}

function passwordOf(settings: MysqlSettings, server: Address, username: string): TokenSource {
  const [aws] = settings.aws_config;
  const [azure] = settings.azure_config;
  switch (tokenIssuerOf(settings)) {
    case "aws":
      return rdsTokens(aws ?? {}, server, username, aws ? ["aws_config", 0] : ["aws_config"]);
    case "azure":
      if (aws?.aws_rds_iam_auth) {
        throw new Fault("Two kinds of token login", "Remove aws_rds_iam_auth, or the endpoint's azure://.", {
          at: ["aws_config", 0, "aws_rds_iam_auth"],
        });
      }
      return entraDatabaseTokens(azure ?? ambientAzure(), azure ? ["azure_config", 0] : ["azure_config"]);
    default:
      return async () => settings.password ?? "";
  }
}

/** Without an azure_config block the vendor's provider still takes the cloud from the environment. */
function ambientAzure(): AzureIdentity {
  const { env } = mysqlSettings.azure_config.members.environment;
  return { environment: env.map((name) => process.env[name]).find(Boolean) };
}
