import type { fromIni } from "@aws-sdk/credential-providers";
import { Fault, type Notice } from "../../engine/fault.ts";
import { refuseEmpty } from "../../schema/settings.ts";
import { conceal } from "../../support/secrets.ts";
import type { Address } from "../address.ts";
import { type TokenSource, tokenSource } from "../token.ts";

/** Whom to be in AWS, under the names that the providers' blocks share. What is left out, the SDK finds. */
export interface AwsIdentity {
  readonly region?: string | null;
  readonly profile?: string | null;
  readonly access_key?: string | null;
  readonly secret_key?: string | null;
  readonly token?: string | null;
  readonly role_arn?: string | null;
}

export type AwsCredentials = ReturnType<typeof fromIni>;

type Block = NonNullable<Notice["at"]>;

/** How the SDK's own calls to STS and SSO are made, and where it looks for profiles. */
export type ChainOptions = NonNullable<Parameters<typeof fromIni>[0]>;

/** The SDK would print a notice about Node 20 whenever a process makes its first client. */
export function silenceSdk(): void {
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
}

/** The key only signs. The session token is sent, and so can be quoted back. */
export function concealing(credentials: AwsCredentials): AwsCredentials {
  return async (properties) => {
    const found = await credentials(properties);
    conceal(found.sessionToken);
    return found;
  };
}

/** The credentials that are there before any role is assumed: given keys, a profile, or the SDK's chain. */
export async function ownCredentials(
  identity: AwsIdentity,
  chain: ChainOptions,
  at: Block,
): Promise<AwsCredentials> {
  refuseEmpty(identity, ["region", "profile", "access_key", "secret_key"], at);
  const { profile, access_key: accessKeyId, secret_key: secretAccessKey, token } = identity;
  if (!accessKeyId !== !secretAccessKey) {
    throw new Fault("Incomplete AWS keys", "Give both access_key and secret_key, or neither.", {
      at: [...at, accessKeyId ? "secret_key" : "access_key"],
    });
  }
  silenceSdk();
  if (accessKeyId && secretAccessKey) {
    return async () => ({ accessKeyId, secretAccessKey, sessionToken: token || undefined });
  }
  const sdk = await import("@aws-sdk/credential-providers");
  // The whole chain would go on to the machine's own role when a named profile is missing.
  if (profile) return sdk.fromIni({ ...chain, profile });
  // The Go SDK and the AWS CLI rank these keys above AWS_PROFILE, and this SDK's chain ranks them below.
  if (process.env.AWS_ACCESS_KEY_ID && process.env.AWS_SECRET_ACCESS_KEY) return sdk.fromEnv();
  return sdk.fromNodeProviderChain(chain);
}

async function awsCredentials(identity: AwsIdentity, at: Block): Promise<AwsCredentials> {
  const { region, profile, role_arn: role } = identity;
  const { ProxyAgent } = await import("proxy-agent");
  const clientConfig = {
    ...(region && { region }),
    ...(profile && { profile }),
    // Unlike the other AWS SDKs, this one ignores HTTPS_PROXY.
    requestHandler: { httpsAgent: new ProxyAgent() },
  };
  const own = await ownCredentials(identity, { clientConfig }, at);
  if (!role) return own;
  const { fromTemporaryCredentials } = await import("@aws-sdk/credential-providers");
  const params = { RoleArn: role, RoleSessionName: "grantwise" };
  return fromTemporaryCredentials({ masterCredentials: concealing(own), params, clientConfig });
}

/** RDS accepts a token for 15 minutes, and only at the instance's own host name and port. */
export function rdsTokens(identity: AwsIdentity, server: Address, username: string, at: Block): TokenSource {
  const advice = "Check the AWS region and credentials, and that they may assume role_arn if it is set.";
  let credentials: AwsCredentials | undefined;
  return tokenSource({ name: "an RDS IAM token", advice, at }, async () => {
    credentials ??= await awsCredentials(identity, at);
    const { Signer } = await import("@aws-sdk/rds-signer");
    return new Signer({
      hostname: server.host,
      port: server.port,
      username,
      credentials,
      region: identity.region ?? undefined,
      profile: identity.profile ?? undefined,
    }).getAuthToken();
  });
}
