import type { Socket } from "node:net";
import { Fault, type Notice } from "../engine/fault.ts";
import { describeRoute, isLocal, type Route } from "./dial.ts";
import type { ClientIdentity } from "./pem.ts";

export interface Tls extends Partial<ClientIdentity> {
  /** Whether the server's certificate must be trusted and be for `serverName`. */
  readonly verify: boolean;
  readonly serverName: string;
  /** Replaces the authorities that Node trusts. */
  readonly ca?: string;
}

/**
 * Makes a driver that upgrades `socket` to TLS check the certificate against `serverName`. Drivers give Node
 * no name when it is an IP address; Node then takes the socket's `_host`, or else "localhost".
 */
export function expectServerName(socket: Socket, serverName: string): Socket {
  return Object.assign(socket, { _host: serverName });
}

/** Refuses to send a password or token as it is where somebody else could receive it. */
export function requireSafeForCleartext(
  route: Route,
  tls: Tls | undefined,
  advice: string,
  at: Notice["at"],
): void {
  if (tls?.verify || isLocal(route)) return;
  throw new Fault(
    "This login needs verified TLS",
    `It sends the password or token as it is, and the connection to ${describeRoute(route)} ` +
      `${tls ? "does not verify the server" : "is not encrypted"}. ${advice}`,
    { at },
  );
}
