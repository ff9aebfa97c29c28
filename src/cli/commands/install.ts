import { join, resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";

export const installCommand: Command = new Command("install")
  .description("put the provider where Terraform and OpenTofu find it")
  .option("--dir <DIR>", "the filesystem mirror to put it in (default: your plugin folder)", namedFolder)
  .action(async ({ dir }: { readonly dir?: string }) => {
    const { install, SOURCE, userMirror } = await import("../../terraform/install.ts");
    const mirror = dir ?? userMirror();
    // This runs from dist/cli, beside dist/provider.
    const { folder, replaced } = await install(join(import.meta.dirname, "..", "provider"), mirror);
    const lines = [
      `Installed the provider in ${folder}`,
      "",
      "Add it to your configuration:",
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

function namedFolder(dir: string): string {
  if (dir.trim() === "") throw new InvalidArgumentError("Name a folder, or leave the option out.");
  return resolve(dir);
}
