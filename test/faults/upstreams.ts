import { connect, type Socket } from "node:net";
import tls from "node:tls";

/** A server on loopback, and as much of its protocol as it takes to find the writes. */
export interface Upstream {
  dial(): Socket;
  /** What is said in place of an answer when the server goes down: by itself, or by a gateway before it. */
  readonly lastWords: Buffer;
  /** For each write in a request, a request that stops there. The last is the request itself. */
  writesIn(request: Buffer): Buffer[];
  isPartial?(request: Buffer): boolean;
}

const WRITES = /^(GRANT|REVOKE|CREATE|ALTER|DROP|REASSIGN|SET DEFAULT)/;
const SEPARATOR = ";\n";

const dialling = (port: number) => () => connect({ host: "127.0.0.1", port, noDelay: true });

/** Each statement is committed as it runs, so a request can be cut off after any of them. */
export function mysqlUpstream(port: number): Upstream {
  return {
    dial: dialling(port),
    lastWords: Buffer.from("\x24\0\0\x01\xff\x1d\x04#08S01Server shutdown in progress", "latin1"),
    writesIn(request) {
      // A packet has a length of 3 bytes, a sequence number, the command, and perhaps 2 bytes of attributes.
      const isQuery = request[3] === 0 && request[4] === 3;
      const start = request[5] === 0 ? 7 : 5;
      const statements = isQuery ? request.toString("latin1", start).split(SEPARATOR) : [];
      const prefixes = statements.flatMap((statement, index): Buffer[] => {
        if (!WRITES.test(statement)) return [];
        const length = start + statements.slice(0, index + 1).join(SEPARATOR).length;
        const prefix = Buffer.from(request.subarray(0, length));
        prefix.writeUIntLE(length - 4, 0, 3);
        return [prefix];
      });
      return prefixes.length > 0 ? prefixes.with(-1, request) : [];
    },
  };
}

/** Nothing shows before a commit, so a request counts as one write, and so does the commit. */
export function postgresqlUpstream(port: number): Upstream {
  return {
    dial: dialling(port),
    lastWords: Buffer.from("E\0\0\0\x2bSFATAL\0C57P01\0Mterminating connection\0\0"),
    writesIn(request) {
      const statements = request.toString("latin1", 5).split(SEPARATOR);
      return statements[0].startsWith("COMMIT") || statements.some((each) => WRITES.test(each))
        ? [request]
        : [];
    },
  };
}

export function isHttpWrite({ method, url }: { method: string; url: string }): boolean {
  return /^(PUT|PATCH|DELETE) |^POST \/(Batch)?(Grant|Revoke)/.test(`${method} ${url}`);
}

/** Clients speak plain HTTP to the relay, even where the server has a certificate. */
export function httpUpstream(address: string, ca?: string): Upstream {
  const port = Number(new URL(address).port);
  return {
    dial: ca ? () => tls.connect({ host: "127.0.0.1", port, ca }) : dialling(port),
    lastWords: Buffer.from(
      "HTTP/1.1 504 Gateway Timeout\r\ncontent-type: text/html\r\nconnection: close\r\n\r\n" +
        "<html><head><title>504 Gateway Time-out</title></head></html>",
    ),
    writesIn(request) {
      const [method, url] = request.toString().split(" ", 2);
      return isHttpWrite({ method, url }) ? [request] : [];
    },
    isPartial(request) {
      const body = request.indexOf("\r\n\r\n") + 4;
      const [, length = 0] = /^content-length: (\d+)/im.exec(request.toString("latin1", 0, body)) ?? [];
      return body < 4 || request.length < body + Number(length);
    },
  };
}
