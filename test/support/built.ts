import { join } from "node:path";
import { fillOnce } from "./cache.ts";
import { hermeticEnvironment, succeed } from "./command.ts";

export interface Built {
  /** The script of the `grantwise` command. */
  readonly cli: string;
  /** A filesystem mirror that holds the provider. */
  readonly mirror: string;
}

/** Builds the product into `folder` and installs the provider there, as a user would. */
export async function buildOnce(folder: string): Promise<Built> {
  const [dist, mirror] = [join(folder, "dist"), join(folder, "mirror")];
  const cli = join(dist, "cli", "main.js");
  await fillOnce(folder, async () => {
    const { build } = await import("../../scripts/build.ts");
    await build(dist);
    await succeed(process.execPath, [cli, "install", "--dir", mirror], { env: hermeticEnvironment(folder) });
  });
  return { cli, mirror };
}
