import { BlockList, isIP, isIPv6 } from "node:net";

export interface Address {
  /** A name or an IP address, without brackets. */
  readonly host: string;
  readonly port: number;
}

export interface SocketFile {
  readonly path: string;
}

const hostAndPort = /^(?:\[(?<ip>[^\]]+)\]|(?<name>[\w.-]+))(?::(?<port>\d+))?$/;

/** Reads `host`, `host:port`, `[::1]:port` or a bare IPv6 address. Anything else gives undefined. */
export function parseAddress(text: string, defaultPort: number): Address | undefined {
  const { ip, name, port } = hostAndPort.exec(isIPv6(text) ? `[${text}]` : text)?.groups ?? {};
  const host = ip !== undefined && isIPv6(ip) ? ip : name;
  const number = Number(port ?? defaultPort);
  return host !== undefined && number >= 1 && number <= 65535 ? { host, port: number } : undefined;
}

/** A URL keeps an IPv6 address in its brackets. */
export function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, "");
}

export function formatAddress(address: Address | SocketFile): string {
  if ("path" in address) return address.path;
  return `${isIPv6(address.host) ? `[${address.host}]` : address.host}:${address.port}`;
}

/** Whether `host` is an IP address inside `network`, written as CIDR or as one address. Names are not resolved. */
export function isInNetwork(host: string, network: string): boolean {
  const [, base = "", bits] = /^([^/]+)(?:\/(\d+))?$/.exec(network) ?? [];
  const width = isIPv6(base) ? 128 : 32;
  const prefix = Number(bits ?? width);
  if (!isIP(host) || !isIP(base) || prefix > width) return false;
  const list = new BlockList();
  list.addSubnet(base, prefix, familyOf(base));
  return list.check(host, familyOf(host));
}

export function isLoopback(host: string): boolean {
  return host.toLowerCase() === "localhost" || isInNetwork(host, "127.0.0.0/8") || isInNetwork(host, "::1");
}

function familyOf(ip: string): "ipv4" | "ipv6" {
  return isIPv6(ip) ? "ipv6" : "ipv4";
}
