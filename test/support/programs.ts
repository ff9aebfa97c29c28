import { realpath } from "node:fs/promises";
import { join } from "node:path";
import which from "which";
import { cachePath, fillOnce, isFilled } from "./cache.ts";
import { type Environment, launch } from "./command.ts";
import { condaForge, debian, type Installer } from "./installers.ts";

interface Recipe {
  readonly title: string;
  readonly command: string;
  /** What `--version` must print for a copy on PATH to serve. Without it, any copy does. */
  readonly version?: RegExp;
  readonly installer: Installer;
}

const RECIPES = {
  terraform: { title: "Terraform", command: "terraform", installer: condaForge("terraform", "1.15.5") },
  opentofu: { title: "OpenTofu", command: "tofu", installer: condaForge("opentofu", "1.11.5") },
  "mysql-8.0": {
    title: "MySQL 8.0",
    command: "mysqld",
    version: /Ver 8\.0\./,
    installer: condaForge("mysql-server", "8.0.33"),
  },
  "mysql-8.4": {
    title: "MySQL 8.4",
    command: "mysqld",
    version: /Ver 8\.4\./,
    installer: condaForge("mysql-server", "8.4.2"),
  },
  "mysql-9": {
    title: "MySQL 9",
    command: "mysqld",
    version: /Ver 9\./,
    installer: condaForge("mysql-server", "9.6.0"),
  },
  mariadb: {
    title: "MariaDB",
    command: "mariadbd",
    installer: debian(["mariadb-server", "mariadb-server-core", "mariadb-client-core"], "usr/sbin"),
  },
  setfacl: { title: "setfacl", command: "setfacl", installer: debian(["acl"], "bin") },
  "postgresql-15": {
    title: "PostgreSQL 15",
    command: "postgres",
    version: /\(PostgreSQL\) 15\./,
    installer: condaForge("postgresql", "15"),
  },
  "postgresql-18": {
    title: "PostgreSQL 18",
    command: "postgres",
    version: /\(PostgreSQL\) 18\./,
    installer: condaForge("postgresql", "18"),
  },
} satisfies Record<string, Recipe>;

export type ProgramName = keyof typeof RECIPES;
export const PROGRAM_NAMES = Object.keys(RECIPES) as ProgramName[];

export interface Program {
  /** The executable. Its helpers, such as `initdb`, lie beside it. */
  readonly path: string;
  /** Variables that it needs in order to run. */
  readonly env: Environment;
}

/** A program is neither on PATH nor installable. The message says how to get it. */
export class MissingProgram extends Error {
  override readonly name = "MissingProgram";
}

const found = new Map<ProgramName, Promise<Program>>();

/** Finds a program on PATH, or else in the user's cache folder, where it is installed on first use. */
export function program(name: ProgramName): Promise<Program> {
  const known = found.get(name) ?? obtain(RECIPES[name]);
  found.set(name, known);
  return known;
}

async function obtain(recipe: Recipe): Promise<Program> {
  return (await onPath(recipe)) ?? (await installed(recipe));
}

async function onPath({ command, version }: Recipe): Promise<Program | undefined> {
  for (const path of (await which(command, { all: true, nothrow: true })) ?? []) {
    if (!version) return { path, env: {} };
    const { output } = await launch(path, ["--version"]).finished;
    if (version.test(output)) return { path: await realpath(path), env: {} };
  }
  return undefined;
}

async function installed({ title, command, installer }: Recipe): Promise<Program> {
  const folder = cachePath("programs", installer.id);
  const missing = (reason: string): MissingProgram =>
    new MissingProgram(
      `${title} is not on PATH and cannot be installed. Put its \`${command}\` on PATH, ` +
        `or ${installer.advice}.\nCause: ${reason}`,
    );
  if (!isFilled(folder) && !(await which(installer.needs, { nothrow: true }))) {
    throw missing(`${installer.needs} is not on PATH.`);
  }
  await fillOnce(folder, async () => {
    console.error(`Installing ${title} into ${folder}`);
    await installer.install(folder).catch((error: Error) => {
      throw missing(error.message);
    });
  });
  return { path: join(folder, installer.bin, command), env: installer.environment(folder) };
}
