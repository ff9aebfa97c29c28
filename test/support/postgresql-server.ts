import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { LOG_FILE, type PostgresqlDetails, type PostgresqlName, RIG } from "./postgresql-daemon.ts";

export interface Login {
  readonly username: string;
  readonly password: string;
}

type Row = Record<string, unknown>;

/** A test's own view of a running server, which shares no code with the product. */
export class PostgresqlServer {
  readonly name: PostgresqlName;
  readonly host = "127.0.0.1";
  /** A superuser, which tests may change. */
  readonly root: Login = { username: "root", password: "root-test-password" };
  /** LOGIN CREATEROLE CREATEDB, as the master user of a managed service. */
  readonly admin: Login = { username: "admin", password: "admin-test-password" };
  readonly #details: () => PostgresqlDetails;
  readonly #clients = new Set<pg.Client>();
  readonly #sessions = new Map<string, Promise<pg.Client>>();

  constructor(name: PostgresqlName, details: () => PostgresqlDetails) {
    this.name = name;
    this.#details = details;
  }

  get port(): number {
    return this.#details().port;
  }

  get socketFolder(): string {
    return this.#details().folder;
  }

  /** Runs statements as the bootstrap superuser, in one lasting session a database. Gives the last rows. */
  async sql(text: string, database = "postgres"): Promise<Row[]> {
    const session =
      this.#sessions.get(database) ?? this.#connect({ host: this.socketFolder, user: RIG, database });
    this.#sessions.set(database, session);
    return [await (await session).query(text)].flat().at(-1)?.rows ?? [];
  }

  /** The first column of `sql`'s rows. */
  async column(text: string, database?: string): Promise<unknown[]> {
    return (await this.sql(text, database)).map((row) => Object.values(row)[0]);
  }

  /** A new connection over TCP. It is closed at the next reset, if not before. */
  login({ username: user, password }: Login, database = "postgres"): Promise<pg.Client> {
    return this.#connect({ host: this.host, user, password, database });
  }

  /** What clients sent during `work`, a request each, without those of `sql`. */
  async requestsDuring(work: () => Promise<unknown>): Promise<string[]> {
    const [start, end] = [randomUUID(), randomUUID()];
    const mark = (text: string): Promise<Row[]> => this.sql(`DO $$ BEGIN RAISE LOG '${text}'; END $$`);
    await mark(start);
    await work();
    await mark(end);
    let log = "";
    for (; !log.includes(end); await sleep(5))
      log = await readFile(join(this.socketFolder, LOG_FILE), "utf8");
    const entries = log.slice(log.indexOf(start), log.indexOf(end)).split(/\n(?!\t)/);
    return entries.flatMap(
      (entry) => /^\S+ LOG: {2}statement: (.*)/s.exec(entry.replaceAll("\n\t", "\n"))?.[1] ?? [],
    );
  }

  /** Ends every client's session, and leaves only the two logins and the databases that initdb made. */
  async reset(): Promise<void> {
    await this.close();
    await this.sql(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename <> '${RIG}'`);
    const made = "oid >= 16384";
    for (const name of await this.column(`SELECT quote_ident(datname) FROM pg_database WHERE ${made}`)) {
      await this.sql(`DROP DATABASE ${name} WITH (FORCE)`);
    }
    const roles = (await this.column(`SELECT quote_ident(rolname) FROM pg_roles WHERE ${made}`)).join();
    if (roles) await this.sql(`DROP OWNED BY ${roles} CASCADE; DROP ROLE ${roles}`);
    const { root, admin } = this;
    await this.sql(`GRANT CONNECT, TEMPORARY ON DATABASE postgres TO PUBLIC;
      CREATE ROLE root LOGIN SUPERUSER PASSWORD '${root.password}';
      CREATE ROLE admin LOGIN CREATEROLE CREATEDB PASSWORD '${admin.password}';
      ALTER ROLE root SET log_statement = 'all'; ALTER ROLE admin SET log_statement = 'all'`);
  }

  /** Closes this object's connections. The server keeps running. */
  async close(): Promise<void> {
    const clients = [...this.#clients];
    this.#clients.clear();
    this.#sessions.clear();
    await Promise.all(clients.map((client) => client.end()));
  }

  async #connect(config: pg.ClientConfig): Promise<pg.Client> {
    // Tests end sessions on purpose. The next query on one reports it.
    const client = new pg.Client({ port: this.port, ssl: false, ...config }).on("error", () => {});
    await client.connect();
    this.#clients.add(client);
    return client;
  }
}
