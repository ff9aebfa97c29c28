import { mkdir, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { type Environment, succeed } from "./command.ts";

/** A way to put a program into a folder without being root. */
export interface Installer {
  /** Names the folder in the cache, so that a change of version installs afresh. */
  readonly id: string;
  /** The command that has to be on PATH. */
  readonly needs: string;
  /** What a person can do when that command is missing or fails. */
  readonly advice: string;
  /** Where the executables land, inside the folder. */
  readonly bin: string;
  install(folder: string): Promise<unknown>;
  environment(folder: string): Environment;
}

export function condaForge(name: string, version: string): Installer {
  return {
    id: `${name}-${version}`,
    needs: "micromamba",
    advice: `install micromamba (https://mamba.readthedocs.io), which fetches ${name} ${version} from conda-forge`,
    bin: "bin",
    async install(folder) {
      // micromamba refuses a folder that it did not make.
      await rm(folder, { recursive: true });
      const channel = ["--override-channels", "--channel", "conda-forge"];
      await succeed("micromamba", ["create", "--yes", "--prefix", folder, ...channel, `${name}=${version}`]);
    },
    environment: () => ({}),
  };
}

/** Unpacks Debian's packages, with those of their dependencies that this machine lacks. */
export function debian(packages: readonly [string, ...string[]], bin: string): Installer {
  return {
    id: `debian-${packages[0]}`,
    needs: "apt-get",
    advice: `use Debian or Ubuntu, where apt-get fetches ${packages[0]}`,
    bin,
    async install(folder) {
      const apt = join(folder, "apt");
      const [lists, archives] = [join(apt, "lists"), join(apt, "archives")];
      for (const path of [lists, archives]) await mkdir(join(path, "partial"), { recursive: true });
      const settings = [`Dir::State::Lists=${lists}`, `Dir::Cache=${apt}`, "Debug::NoLocking=true"];
      const options = settings.flatMap((setting) => ["--option", setting]);
      const download = ["--download-only", "--reinstall", "--no-install-recommends", "--yes"];
      await succeed("apt-get", [...options, "update"]);
      await succeed("apt-get", [...options, "install", ...download, ...packages]);
      for (const file of await readdir(archives)) {
        if (file.endsWith(".deb")) await succeed("dpkg", ["-x", join(archives, file), folder]);
      }
      await rm(apt, { recursive: true });
    },
    environment(folder) {
      const triplet = `${process.arch === "arm64" ? "aarch64" : "x86_64"}-linux-gnu`;
      return { LD_LIBRARY_PATH: ["usr/lib", "lib"].map((lib) => join(folder, lib, triplet)).join(":") };
    },
  };
}
