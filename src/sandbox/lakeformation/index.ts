import { devNull } from "node:os";
import { type Served, type ServeOptions, serve } from "../serve.ts";
import { LakeConsole } from "./console.ts";
import { type Call, Gateway, refusal } from "./gateway.ts";
import { SECRET_ACCESS_KEY } from "./identity-api.ts";
import { Lake, type LakeFormationSettings } from "./lake.ts";
import { CONSUMER, PRODUCER, roleArn, seedAccounts, seedCatalogs } from "./seed.ts";

export type { Grant } from "./console.ts";
export type { LakeFormationSettings } from "./lake.ts";
export { CONSUMER, ORGANIZATION, PRODUCER, roleArn, S3_TABLES, WEB_IDENTITY_TOKEN } from "./seed.ts";
export { lakeFormationSwitches } from "./switches.ts";
export type { Resource } from "./wire.ts";

const REGION = "us-east-1";

export const lakeFormationLogins = {
  admin: { arn: roleArn(CONSUMER, "lake-admin"), may: "administers the consumer account" },
  "producer-admin": { arn: roleArn(PRODUCER, "lake-admin"), may: "administers the producer account" },
  auditor: { arn: roleArn(CONSUMER, "auditor"), may: "sees the consumer's grants and changes none" },
  steward: { arn: roleArn(CONSUMER, "data/steward"), may: "may grant on analytics.events only" },
  analyst: { arn: roleArn(CONSUMER, "analyst"), may: "holds nothing" },
};

export type Login = keyof typeof lakeFormationLogins;

export interface LakeFormationOptions extends Pick<ServeOptions, "latencyMs" | "tls"> {
  /** Whose keys `env` holds. The default is the consumer's admin. */
  readonly login?: Login;
  readonly switches?: LakeFormationSettings;
  /** Starts with the accounts and their roles, but no objects and no grants. */
  readonly empty?: boolean;
  /** How long a write takes, and so how easily two of them overlap. */
  readonly writeMs?: number;
}

export interface LakeFormation extends Served {
  readonly console: LakeConsole;
  readonly switches: Lake["switches"];
  /** Every authenticated call that reached a service, oldest first. */
  readonly calls: readonly Call[];
  /** Like `env`, for any role or user. */
  envFor(arn: string): Record<string, string>;
}

/** Starts Lake Formation, with as much of Glue, STS and IAM as managing its grants needs. */
export async function startLakeFormation(options: LakeFormationOptions = {}): Promise<LakeFormation> {
  const { login = "admin", writeMs = 2, latencyMs, tls } = options;
  const lake = new Lake(options.switches);
  const console = new LakeConsole(lake);
  seedAccounts(console);
  if (!options.empty) seedCatalogs(console);

  const envFor = (url: string, arn: string): Record<string, string> => ({
    AWS_ACCESS_KEY_ID: console.identity(arn).accessKeyId,
    AWS_SECRET_ACCESS_KEY: SECRET_ACCESS_KEY,
    AWS_REGION: REGION,
    AWS_DEFAULT_REGION: REGION,
    AWS_ENDPOINT_URL: url,
    AWS_EC2_METADATA_DISABLED: "true",
    // A block that names a profile must not find a real one.
    AWS_CONFIG_FILE: devNull,
    AWS_SHARED_CREDENTIALS_FILE: devNull,
  });
  const gateway = new Gateway(lake, writeMs);
  const served = await serve(gateway, {
    latencyMs,
    tls,
    refusal,
    env: (url) => envFor(url, lakeFormationLogins[login].arn),
    flaky: () => lake.switches.get("flaky"),
  });
  return {
    ...served,
    console,
    switches: lake.switches,
    calls: gateway.calls,
    envFor: (arn) => envFor(served.url, arn),
  };
}
