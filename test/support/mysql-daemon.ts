import { createHash } from "node:crypto";
import { cp } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Connection, createConnection, type RowDataPacket } from "mysql2/promise";
import { cachePath, fillOnce } from "./cache.ts";
import { hermeticEnvironment, succeed } from "./command.ts";
import { type Started, startDaemon } from "./daemon.ts";
import { type Program, program } from "./programs.ts";
import { scratch } from "./scratch.ts";

export const MYSQL_SERVERS = ["mysql-8.0", "mysql-8.4", "mysql-9", "mariadb"] as const;
export type MysqlName = (typeof MYSQL_SERVERS)[number];
export type Flavor = "mysql" | "mariadb";

export interface MysqlDetails {
  readonly port: number;
  readonly socket: string;
  /** The global variables as they were at the start. */
  readonly variables: Readonly<Record<string, string>>;
}

export const ROOT = { username: "root", password: "root-test-password" } as const;

export const flavorOf = (name: MysqlName): Flavor => (name === "mariadb" ? "mariadb" : "mysql");

/** Small and fast: nothing has to survive a crash. */
const COMMON = [
  "--skip-log-bin",
  "--performance-schema=OFF",
  "--innodb-buffer-pool-size=32M",
  "--innodb-flush-log-at-trx-commit=0",
  "--innodb-flush-method=nosync",
  "--innodb-doublewrite=0",
  "--innodb-use-native-aio=0",
];

const TUNING: Record<Flavor, readonly string[]> = {
  mysql: [...COMMON, "--innodb-redo-log-capacity=16M", "--loose-mysqlx=OFF"],
  mariadb: [...COMMON, "--innodb-log-file-size=8M", "--debug-no-sync"],
};

/** Options that a data folder is made for, and cannot start without. */
const FIXED_AT_INITIALISATION = /^--(lower[-_]case[-_]table[-_]names|innodb[-_]page[-_]size)\b/;

const AS_USER = process.getuid?.() === 0 ? ["--user=root"] : [];

/** Starts a throw-away server on loopback. `options` are the server's own, such as `--ssl-ca=FILE`. */
export async function startMysql(
  name: MysqlName,
  options: readonly string[] = [],
): Promise<Started<MysqlDetails>> {
  const server = await program(name);
  const flavor = flavorOf(name);
  const fixed = options.filter((option) => FIXED_AT_INITIALISATION.test(option));
  const template = await initialised(name, server, [...TUNING[flavor], ...fixed]);
  const folder = await scratch(name);
  const [data, socket] = [join(folder.path, "data"), join(folder.path, "mysql.sock")];
  await cp(template, data, { recursive: true });
  let password: string | undefined;
  return startDaemon({
    path: server.path,
    folder,
    signal: "SIGKILL",
    options: { env: hermeticEnvironment(folder.path, server.env) },
    args: (port) => [
      ...locations(server, data),
      ...AS_USER,
      `--tmpdir=${folder.path}`,
      `--socket=${socket}`,
      `--port=${port}`,
      "--bind-address=127.0.0.1",
      "--skip-name-resolve",
      "--log-output=TABLE",
      ...TUNING[flavor],
      ...options,
    ],
    async ready(port) {
      const root = await createConnection({ socketPath: socket, user: ROOT.username, password });
      try {
        const variables = await globalVariables(root);
        await root.query("ALTER USER 'root'@'localhost' IDENTIFIED BY ?", [ROOT.password]);
        password = ROOT.password;
        return { port, socket, variables };
      } finally {
        await root.end();
      }
    },
  });
}

export async function globalVariables(connection: Connection): Promise<Record<string, string>> {
  const [rows] = await connection.query<RowDataPacket[]>("SHOW GLOBAL VARIABLES");
  return Object.fromEntries(rows.map((row) => [row.Variable_name, row.Value]));
}

const baseOf = (server: Program): string => dirname(dirname(server.path));

function locations(server: Program, data: string): string[] {
  return ["--no-defaults", `--basedir=${baseOf(server)}`, `--datadir=${data}`];
}

/** Initialising takes seconds, so each kind of data folder is made once and then copied. */
async function initialised(name: MysqlName, server: Program, options: readonly string[]): Promise<string> {
  const { stdout: version } = await succeed(server.path, ["--no-defaults", "--version"], { env: server.env });
  const key = createHash("sha256").update([version, ...options].join("\n"));
  const data = cachePath("data", `${name}-${key.digest("hex").slice(0, 12)}`);
  const [command, ...how]: [string, ...string[]] =
    flavorOf(name) === "mysql"
      ? [server.path, "--initialize-insecure", ...AS_USER]
      : [
          join(baseOf(server), "bin", "mariadb-install-db"),
          "--auth-root-authentication-method=normal",
          "--skip-test-db",
          "--skip-name-resolve",
        ];
  await fillOnce(data, async () => {
    // Servers that share a tmpdir delete each other's temporary tables as they start.
    const folder = await scratch(name);
    const args = [...locations(server, data), `--tmpdir=${folder.path}`, ...how, ...options];
    await succeed(command, args, { env: hermeticEnvironment(folder.path, server.env) }).finally(
      folder.remove,
    );
  });
  return data;
}
