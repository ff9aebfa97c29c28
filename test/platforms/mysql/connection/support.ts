import { createServer, type Socket } from "node:net";
import { TLSSocket } from "node:tls";
import type { Connection, RowDataPacket } from "mysql2/promise";
import { onTestFinished } from "vitest";
import { createConnector } from "../../../../src/platforms/mysql/client/connector.ts";
import { type MysqlSettings, mysqlSettings } from "../../../../src/platforms/mysql/settings.ts";
import { isBlock, type Schema } from "../../../../src/schema/schema.ts";
import type { Certificate } from "../../../../src/support/certificate.ts";
import { listen, never, take } from "../../../connect/support/loopback.ts";

export type Given = {
  readonly [Name in keyof MysqlSettings]?: MysqlSettings[Name] extends readonly (infer Block)[]
    ? Partial<Block>
    : MysqlSettings[Name];
};

/** Adds the defaults, and nothing from the environment. */
export function settingsOf(given: Given): MysqlSettings {
  const fill = (schema: Schema, values: Record<string, unknown>): unknown =>
    Object.fromEntries(
      Object.entries(schema).map(([name, member]) => {
        if (!isBlock(member)) return [name, values[name] ?? member.default ?? null];
        return [name, values[name] ? [fill(member.members, { ...values[name] })] : []];
      }),
    );
  return fill(mysqlSettings, given) as MysqlSettings;
}

export async function open(given: Given, signal = never): Promise<Connection> {
  const connection = await createConnector(settingsOf(given)).open(signal);
  onTestFinished(() => connection.destroy());
  return connection;
}

export async function row(given: Given, query: string): Promise<RowDataPacket | undefined> {
  return (await (await open(given)).query<RowDataPacket[]>(query))[0][0];
}

interface CleartextServer {
  readonly port: number;
  readonly endpoint: string;
  /** The password of each login. */
  readonly passwords: string[];
}

/**
 * Logs anybody in as RDS, Azure and PAM do: it asks the client to switch to mysql_clear_password.
 * Written from the protocol's documentation, as no free server has such a plugin. Statements all get OK.
 */
export async function cleartextServer(
  certificate?: Certificate,
  plugin = "mysql_clear_password",
): Promise<CleartextServer> {
  const passwords: string[] = [];
  const port = await listen(createServer((socket) => serve(socket).catch(() => socket.destroy())));
  return { port, endpoint: `127.0.0.1:${port}`, passwords };

  async function serve(plain: Socket): Promise<void> {
    let socket = plain;
    let sequence = 0;
    const send = (text: string) =>
      socket.write(Buffer.concat([Buffer.of(text.length, 0, 0, sequence), Buffer.from(text, "latin1")]));
    const receive = async () => {
      const header = await take(socket, 4);
      sequence = header.readUInt8(3) + 1;
      return take(socket, header.readUIntLE(0, 3));
    };
    const capabilities = certificate ? "\x0f\xaa" : "\x0f\xa2";
    send(
      `\x0a8.0.36\0\x01\0\0\0abcdefgh\0${capabilities}\xff\x02\0\x0b\0\x15${"\0".repeat(10)}` +
        "ijklmnopqrst\0mysql_native_password\0",
    );
    const wantsTls = (await receive()).length === 32;
    if (wantsTls) {
      socket = new TLSSocket(plain, { isServer: true, ...certificate }).on("error", () => {});
      await receive();
    }
    send(`\xfe${plugin}\0`);
    passwords.push((await receive()).toString().replace(/\0$/, ""));
    for (;;) {
      send("\0\0\0\x02\0\0\0");
      await receive();
    }
  }
}
