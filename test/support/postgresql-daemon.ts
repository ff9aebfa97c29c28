import { chown, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import pg from "pg";
import { fillOnce } from "./cache.ts";
import { type CommandOptions, hermeticEnvironment, launch, succeed } from "./command.ts";
import { type Started, startDaemon } from "./daemon.ts";
import { condaForge } from "./installers.ts";
import { type Program, program } from "./programs.ts";
import { scratch } from "./scratch.ts";

export const POSTGRESQL_SERVERS = ["postgresql-15", "postgresql-18"] as const;
export type PostgresqlName = (typeof POSTGRESQL_SERVERS)[number];

export interface PostgresqlDetails {
  readonly port: number;
  /** Holds the socket, and the data folder with the server's log. */
  readonly folder: string;
}

export interface PostgresqlOptions {
  readonly settings?: Readonly<Record<string, string>>;
  /** Written into the data folder, such as `pg_hba.conf` or `server.key`. */
  readonly files?: Readonly<Record<string, string>>;
}

/** The bootstrap superuser, which only the rig uses, over the socket. */
export const RIG = "postgres";
export const LOG_FILE = "data/log/server.log";

/** Small and fast: nothing has to survive a crash. */
const SETTINGS = {
  listen_addresses: "127.0.0.1",
  fsync: "off",
  full_page_writes: "off",
  autovacuum: "off",
  shared_buffers: "32MB",
  dynamic_shared_memory_type: "mmap",
  logging_collector: "on",
  log_filename: "server.log",
  log_line_prefix: "%u ",
};

/** PostgreSQL refuses to run as root, so root runs it as `nobody`. */
const NOBODY = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;

/** Starts a throw-away server on loopback. */
export async function startPostgresql(
  name: PostgresqlName,
  { settings, files }: PostgresqlOptions = {},
): Promise<Started<PostgresqlDetails>> {
  const server = await program(name);
  const folder = await scratch(name);
  const data = join(folder.path, "data");
  const options = { ...NOBODY, cwd: folder.path, env: hermeticEnvironment(folder.path, server.env) };
  await handOver(folder.path);
  const bin = await withinReach(name, server, options);
  const how = [
    "--no-sync",
    "--encoding=UTF8",
    "--locale=C",
    "--auth-local=trust",
    "--auth-host=scram-sha-256",
  ];
  await succeed(join(bin, "initdb"), ["--pgdata", data, "--username", RIG, ...how], options);
  for (const [file, text] of Object.entries(files ?? {})) {
    await writeFile(join(data, file), text, { mode: 0o600 });
    await handOver(join(data, file));
  }
  const all = { ...SETTINGS, unix_socket_directories: folder.path, ...settings };
  return startDaemon({
    path: join(bin, "postgres"),
    folder,
    signal: "SIGQUIT",
    options,
    args: (port) => [
      "-D",
      data,
      `--port=${port}`,
      ...Object.entries(all).map((pair) => `--${pair.join("=")}`),
    ],
    async ready(port) {
      const client = new pg.Client({ host: folder.path, port, user: RIG, database: "postgres", ssl: false });
      await client.connect();
      await client.end();
      return { port, folder: folder.path };
    },
  });
}

async function handOver(path: string): Promise<void> {
  if (NOBODY) await chown(path, NOBODY.uid, NOBODY.gid);
}

/**
 * The folder of the server's programs. Root's home is closed to `nobody`, and conda's build works only where it
 * was installed, so root installs another outside its home.
 */
async function withinReach(
  name: PostgresqlName,
  { path }: Program,
  options: CommandOptions,
): Promise<string> {
  const { code } = await launch("test", ["-r", path], options).finished;
  if (code === 0) return dirname(path);
  const installer = condaForge("postgresql", name.replace("postgresql-", ""));
  const folder = join("/var/cache/grantwise", installer.id);
  await fillOnce(folder, () => installer.install(folder));
  return join(folder, installer.bin);
}
