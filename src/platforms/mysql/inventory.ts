import type { Ref } from "../../engine/model.ts";
import { createConnector } from "./client/connector.ts";
import { openLine } from "./client/line.ts";
import { Link } from "./client/link.ts";
import type { Server } from "./context.ts";
import { readFault } from "./errors.ts";
import { storedAccount, targetRef } from "./model.ts";
import type { Row } from "./read/queries.ts";
import type { MysqlSettings } from "./settings.ts";

const OBJECTS = {
  database: "SELECT SCHEMA_NAME db FROM information_schema.SCHEMATA",
  table: "SELECT TABLE_SCHEMA db, TABLE_NAME name FROM information_schema.TABLES",
  procedure:
    "SELECT ROUTINE_SCHEMA db, ROUTINE_NAME name FROM information_schema.ROUTINES WHERE ROUTINE_TYPE = 'PROCEDURE'",
  function:
    "SELECT ROUTINE_SCHEMA db, ROUTINE_NAME name FROM information_schema.ROUTINES WHERE ROUTINE_TYPE = 'FUNCTION'",
};

export type Listed = keyof typeof OBJECTS;

export function isListed(kind: string): kind is Listed {
  return Object.hasOwn(OBJECTS, kind);
}

/** Lists what exists on a server. It shows only the objects on which the operator has some privilege. */
export class Inventory {
  readonly address: string;
  readonly #link: Link;

  constructor(settings: MysqlSettings, signal: AbortSignal) {
    const connector = createConnector(settings);
    this.address = connector.address;
    this.#link = new Link(() => openLine(connector, signal), settings.max_conn_lifetime_sec);
  }

  server(): Promise<Server> {
    return this.#link.use(async ({ server }) => server);
  }

  async accounts(): Promise<Ref[]> {
    const server = await this.server();
    const table = server.flavor === "mysql" ? "user" : "global_priv";
    const rows = await this.#rows(`SELECT User user, Host host FROM mysql.${table}`);
    return rows.map(({ user, host }) => storedAccount(server, user ?? "", host ?? ""));
  }

  async objects(level: Listed): Promise<Ref[]> {
    const server = await this.server();
    return (await this.#rows(OBJECTS[level])).map(({ db, name }) =>
      targetRef(server, { level, database: db ?? "", name: name ?? "" }),
    );
  }

  close(): Promise<void> {
    return this.#link.close();
  }

  #rows(sql: string): Promise<Row[]> {
    return this.#link.use(async ({ query, server }) => {
      const [rows = []] = await query([sql]).catch((error: unknown) => {
        throw readFault(error, server);
      });
      return rows;
    });
  }
}
