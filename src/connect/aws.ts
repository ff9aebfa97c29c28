import type { fromIni } from "@aws-sdk/credential-providers";
import { Fault, type Notice } from "../engine/fault.ts";
import type { Address } from "./address.ts";
import { refuseEmpty, type TokenSource, tokenSource } from "./token.ts";

/** Whom to be in AWS, under the names that the providers' blocks share. What is left out, the SDK finds. */
export interface AwsIdentity {
  readonly region?: string | null;
  readonly profile?: string | null;
  readonly access_key?: string | null;
  readonly secret_key?: string | null;
  readonly role_arn?: string | null;
}

export type AwsCredentials = ReturnType<typeof fromIni>;

type Block = NonNullable<Notice["at"]>;

export async function awsCredentials(identity: AwsIdentity, at: Block): Promise<AwsCredentials> {
  refuseEmpty(identity, ["region", "profile", "access_key", "secret_key"], at);
  const { region, profile, access_key: accessKeyId, secret_key: secretAccessKey, role_arn: role } = identity;
  if (!accessKeyId !== !secretAccessKey) {
    throw new Fault("Incomplete AWS keys", "Give both access_key and secret_key, or neither.", {
      at: [...at, accessKeyId ? "secret_key" : "access_key"],
    });
  }
  const [sdk, { ProxyAgent }] = await Promise.all([
    import("@aws-sdk/credential-providers"),
    import("proxy-agent"),
  ]);
  const clientConfig = {
    ...(region && { region }),
    ...(profile && { profile }),
    // Unlike the other AWS SDKs, this one ignores HTTPS_PROXY.
    requestHandler: { httpsAgent: new ProxyAgent() },
  };
  const own = ownCredentials();
  if (!role) return own;
  const params = { RoleArn: role, RoleSessionName: "grantwise" };
  return sdk.fromTemporaryCredentials({ masterCredentials: own, params, clientConfig });

  function ownCredentials(): AwsCredentials {
    if (accessKeyId && secretAccessKey) return async () => ({ accessKeyId, secretAccessKey });
    // The whole chain would go on to the machine's own role when a named profile is missing.
    if (profile) return sdk.fromIni({ profile, clientConfig });
    // The Go SDK and the AWS CLI rank these keys above AWS_PROFILE, and this SDK's chain ranks them below.
    if (process.env.AWS_ACCESS_KEY_ID && process.env.AWS_SECRET_ACCESS_KEY) return sdk.fromEnv();
    return sdk.fromNodeProviderChain({ clientConfig });
  }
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
