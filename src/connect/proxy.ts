import { isMatch } from "matcher";
import { Fault, type Notice } from "../engine/fault.ts";
import { conceal } from "../support/secrets.ts";
import { type Address, formatAddress, isInNetwork, parseAddress } from "./address.ts";

export interface ProxyServer extends Address {
  readonly protocol: "socks5" | "http" | "https";
  readonly username: string;
  readonly password: string;
  /** The argument that named this proxy. */
  readonly at: Notice["at"];
}

const schemes = new Map<string, Pick<ProxyServer, "protocol" | "port">>([
  // Go, and so each vendor's provider, lets the proxy resolve names under both spellings.
  ["socks5:", { protocol: "socks5", port: 1080 }],
  ["socks5h:", { protocol: "socks5", port: 1080 }],
  ["http:", { protocol: "http", port: 80 }],
  ["https:", { protocol: "https", port: 443 }],
]);

export function parseProxy(text: string, at: Notice["at"]): ProxyServer {
  try {
    // Proxy variables are often written without a scheme, which means http.
    const url = new URL(text.includes("://") ? text : `http://${text.trim()}`);
    const scheme = schemes.get(url.protocol);
    const address = scheme && parseAddress(url.host, scheme.port);
    // An unescaped / ? or # in a password would make the user name pass for the host.
    if (address && /^\/?$/.test(url.pathname + url.search + url.hash)) {
      const [username, password] = [decodeURIComponent(url.username), decodeURIComponent(url.password)];
      return { ...address, protocol: scheme.protocol, username, password: conceal(password), at };
    }
  } catch {
    // The parser's error quotes the URL, password included.
  }
  throw new Fault(
    "Invalid proxy URL",
    "Write it as socks5://host:port, socks5h://host:port, http://host:port or https://host:port, with any " +
      "user:password@ percent-encoded. It may come from ALL_PROXY, HTTP_PROXY or HTTPS_PROXY.",
    { at },
  );
}

/** Whether a `no_proxy` list names the target. */
export function bypassesProxy(target: Address, noProxy: string): boolean {
  return noProxy.split(/[\s,]+/).some((entry) => {
    if (isInNetwork(target.host, entry.replace(/^\[(.*)\]$/, "$1"))) return true;
    const patterns = entry.startsWith(".") ? [entry.slice(1), `*${entry}`] : [entry];
    // The matcher reads a leading ! as "all but", which no_proxy does not have.
    return (
      !entry.includes("!") && isMatch(entry.includes(":") ? formatAddress(target) : target.host, patterns)
    );
  });
}
