import { join, resolve } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";

interface Options {
  readonly dir?: string;
  readonly standalone?: true;
  readonly node?: string;
}

export const installCommand: Command = new Command("install")
  .description("put the provider where Terraform and OpenTofu find it")
  .option("--dir <DIR>", "the filesystem mirror to put it in (default: your plugin folder)", named("folder"))
  .option("--standalone", "include Node, for runners that have none")
  .addOption(
    new Option("--node <PATH>", "the Node to include, which may be for another system (default: this one)")
      .argParser(named("file"))
      .implies({ standalone: true }),
  )
  .action(async ({ dir, standalone, node = process.execPath }: Options) => {
    const { install, SOURCE, userMirror } = await import("../../terraform/install/index.ts");
    const mirror = dir ?? userMirror();
    // This runs from dist/cli, beside dist/provider.
    const built = join(import.meta.dirname, "..", "provider");
    const { folder, replaced } = await install(built, mirror, standalone && node);
    const lines = [
      `Installed the provider in ${folder}`,
      "",
      'Run "grantwise adopt" in your configuration, or add this to it:',
      "",
      "  terraform {",
      "    required_providers {",
      `      grantwise = { source = "${SOURCE}" }`,
      "    }",
      "  }",
      "",
      'Then run "terraform init" or "tofu init".',
    ];
    if (mirror !== userMirror()) {
      lines.push(
        `They find it if ${mirror} is the configuration's terraform.d/plugins,`,
        "a filesystem_mirror in your CLI configuration, or given with -plugin-dir.",
      );
    }
    if (replaced) {
      lines.push(
        "",
        "This replaced an earlier copy. If init reports a checksum mismatch, delete the",
        `block for ${SOURCE} from .terraform.lock.hcl and run it again.`,
      );
    }
    process.stdout.write(`${lines.join("\n")}\n`);
  });

function named(kind: string): (path: string) => string {
  return (path) => {
    if (path.trim() === "") throw new InvalidArgumentError(`Name a ${kind}, or leave the option out.`);
    return resolve(path);
  };
}
