import { join } from "node:path";
import { cachePath, fillOnce } from "./cache.ts";
import { condaForge } from "./installers.ts";

/**
 * A filesystem mirror that holds hashicorp/aws. It is 1.3 GB, so it is used only on request:
 * GRANTWISE_AWS_PROVIDER is the path of a mirror, or `conda-forge` to install it in the cache.
 */
export async function awsProviderMirror(): Promise<string | undefined> {
  const source = process.env.GRANTWISE_AWS_PROVIDER;
  if (source !== "conda-forge") return source || undefined;
  const installer = condaForge("terraform-provider-aws", "6.46.0");
  const folder = cachePath("programs", installer.id);
  await fillOnce(folder, () => installer.install(folder));
  return join(folder, "plugins");
}

/** The inside of a provider block that keeps it on loopback. Keys and region come from the environment. */
export function awsProviderSettings(url: string): string {
  const skips = [
    "credentials_validation",
    "requesting_account_id",
    "region_validation",
    "metadata_api_check",
  ];
  const endpoints = ["lakeformation", "sts", "iam", "glue", "ec2"].map((service) => `${service} = "${url}"`);
  return [...skips.map((skip) => `skip_${skip} = true`), "endpoints {", ...endpoints, "}"].join("\n");
}
