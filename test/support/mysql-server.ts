import {
  type Connection,
  type ConnectionOptions,
  createConnection,
  type RowDataPacket,
} from "mysql2/promise";
import { type Flavor, flavorOf, type MysqlDetails, type MysqlName, ROOT } from "./mysql-daemon.ts";
import { ADMIN, resetMysql } from "./mysql-reset.ts";

/** A test's own view of a running server, which shares no code with the product. */
export class MysqlServer {
  readonly name: MysqlName;
  readonly flavor: Flavor;
  readonly host = "127.0.0.1";
  /** Over TCP this is `'root'@'%'`, which tests may change. `'root'@'localhost'`, on the socket, is the rig's. */
  readonly root = ROOT;
  /** `'admin'@'%'`, a limited master user in the style of RDS. */
  readonly admin = ADMIN;
  readonly #details: () => MysqlDetails;
  readonly #connections = new Set<Connection>();
  #session: Promise<Connection> | undefined;

  constructor(name: MysqlName, details: () => MysqlDetails) {
    this.name = name;
    this.flavor = flavorOf(name);
    this.#details = details;
  }

  get port(): number {
    return this.#details().port;
  }

  get endpoint(): string {
    return `${this.host}:${this.port}`;
  }

  get socket(): string {
    return this.#details().socket;
  }

  /** Runs one or more statements as root, in one lasting session. Gives the last set of rows, if any. */
  async sql(text: string, values?: unknown[]): Promise<RowDataPacket[]> {
    const [result, fields] = await (await this.#root()).query<RowDataPacket[][]>(text, values);
    // Several statements give a list of results, and a list of fields for each that has rows.
    const several = fields?.some((entry) => entry === undefined || Array.isArray(entry));
    return (several ? result : [result]).findLast(Array.isArray) ?? [];
  }

  /** The lines of SHOW GRANTS for an account written as in SQL, such as `'app'@'%'`. */
  async grants(account: string): Promise<string[]> {
    return (await this.sql(`SHOW GRANTS FOR ${account}`)).map((row) => String(Object.values(row)[0]));
  }

  /** A new connection over TCP. It is closed at the next reset, if not before. */
  login(user: string, password?: string, options: ConnectionOptions = {}): Promise<Connection> {
    const { host, port } = this;
    // Without TLS, caching_sha2_password needs the server's key, and this server is our own.
    return this.#connect({ host, port, user, password, allowPublicKeyRetrieval: true, ...options });
  }

  /** The statements that clients sent during `work`, in order, without those of `sql` and `grants`. */
  async statementsDuring(work: () => Promise<unknown>): Promise<string[]> {
    await this.sql("TRUNCATE mysql.general_log; SET GLOBAL general_log = ON");
    try {
      await work();
    } finally {
      await this.sql("SET GLOBAL general_log = OFF");
    }
    const rows = await this.sql(
      `SELECT argument FROM mysql.general_log
       WHERE thread_id <> CONNECTION_ID() AND command_type IN ('Query', 'Execute')`,
    );
    return rows.map((row) => String(row.argument));
  }

  /** Ends every client's session, and restores accounts, roles, databases and global variables. */
  async reset(): Promise<void> {
    await this.close();
    await resetMysql(await this.#root(), this.flavor, this.#details());
    // The next connection starts from the restored variables.
    await this.close();
  }

  /** Closes this object's connections. The server keeps running. */
  async close(): Promise<void> {
    for (const connection of this.#connections) connection.destroy();
    this.#connections.clear();
    this.#session = undefined;
  }

  #root(): Promise<Connection> {
    const { username: user, password } = ROOT;
    this.#session ??= this.#connect({ socketPath: this.socket, user, password, multipleStatements: true });
    return this.#session;
  }

  async #connect(options: ConnectionOptions): Promise<Connection> {
    const connection = await createConnection({ charset: "utf8mb4", ...options });
    // Tests end sessions on purpose. The next query on one reports it.
    connection.on("error", () => {});
    this.#connections.add(connection);
    return connection;
  }
}

export const AURORA_ROLES = [
  "AWS_LOAD_S3_ACCESS",
  "AWS_SELECT_S3_ACCESS",
  "AWS_LAMBDA_ACCESS",
  "AWS_SAGEMAKER_ACCESS",
  "AWS_COMPREHEND_ACCESS",
] as const;

/** Adds the roles that Aurora MySQL 3 comes with, and lets the admin grant them. */
export async function imitateAurora(server: MysqlServer): Promise<void> {
  // MariaDB has no ROLE_ADMIN: each role has to name who may grant it.
  const admin = server.flavor === "mariadb" ? " WITH ADMIN 'admin'@'%'" : "";
  await server.sql(`CREATE ROLE ${AURORA_ROLES.join(", ")}${admin}`);
}
