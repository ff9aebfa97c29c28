import { type Address, parseAddress, type SocketFile } from "../../../connect/address.ts";
import { type Route, routeTo } from "../../../connect/dial.ts";
import { Fault } from "../../../engine/fault.ts";
import { type MysqlSettings, useAuthProxy } from "../settings.ts";

const at = ["endpoint"];

export function routeOf(settings: MysqlSettings): Route {
  return routeTo(targetOf(settings), settings, at);
}

export function tokenIssuerOf(settings: MysqlSettings): "aws" | "azure" | undefined {
  const { scheme } = splitEndpoint(settings);
  if (scheme === "aws" || scheme === "azure") return scheme;
  return settings.aws_config[0]?.aws_rds_iam_auth ? "aws" : undefined;
}

/** A connection string pasted by mistake holds a password, so only what is well formed is shown. */
export function shownEndpoint(settings: MysqlSettings): string {
  const { rest } = splitEndpoint(settings);
  return parseTarget(rest) ? rest : "the MySQL server";
}

function splitEndpoint({ endpoint }: MysqlSettings): { scheme: string | undefined; rest: string } {
  const [, scheme, rest = ""] = /^(?:(\w+):\/\/)?(.*)$/s.exec(endpoint?.trim() ?? "") ?? [];
  return { scheme: scheme?.toLowerCase(), rest };
}

function parseTarget(text: string): Address | SocketFile | undefined {
  return text.startsWith("/") ? { path: text } : parseAddress(text, 3306);
}

function targetOf(settings: MysqlSettings): Address | SocketFile {
  const { scheme, rest } = splitEndpoint(settings);
  if (scheme === "cloudsql") {
    throw new Fault("cloudsql:// endpoints are not supported", useAuthProxy, { at });
  }
  if (rest === "") {
    const way = settings.endpoint === null ? "Set endpoint, or MYSQL_ENDPOINT," : "It is empty. Set it";
    throw new Fault("No MySQL endpoint", `${way} to the server's host:port or its socket's path.`, { at });
  }
  const target = parseTarget(rest);
  if (target && (scheme === undefined || scheme === tokenIssuerOf(settings))) return target;
  throw new Fault(
    "Invalid MySQL endpoint",
    "Write host, host:port, [IPv6 address]:port or a socket's absolute path, with no user or database. " +
      "The only prefixes are aws:// and azure://.",
    { at },
  );
}
