import { access, readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { createSecureContext } from "node:tls";
import type { AssumeRoleRequest, AssumeRoleWithWebIdentityRequest } from "@aws-sdk/client-sts";
import parseDuration from "parse-duration";
import { ProxyAgent } from "proxy-agent";
import { Fault, messageOf } from "../../engine/fault.ts";
import { refuseEmpty } from "../../schema/settings.ts";
import { conceal } from "../../support/secrets.ts";
import { hostOf, isLoopback } from "../address.ts";
import { readCertificates } from "../pem.ts";
import { bypassesProxy, parseProxy } from "../proxy.ts";
import {
  type AwsCredentials,
  type ChainOptions,
  concealing,
  ownCredentials,
  silenceSdk,
} from "./identity.ts";
import type { AwsSettings } from "./settings.ts";

const AT = ["aws"];

/** What every client of one `aws` block is made with. */
export interface ClientConfig {
  readonly region?: string;
  readonly profile?: string;
  readonly endpoint?: string;
  readonly credentials?: AwsCredentials;
  readonly maxAttempts: number;
  readonly retryMode?: string;
  readonly useFipsEndpoint?: boolean;
  readonly useDualstackEndpoint?: boolean;
  readonly requestHandler: { readonly httpAgent: ProxyAgent; readonly httpsAgent: ProxyAgent };
}

export interface AwsSession {
  configFor(service: "lakeformation" | "sts" | "glue", region?: string): ClientConfig;
  close(): void;
}

/** Checks the settings, and calls nothing: each client fetches and renews its credentials as it needs them. */
export async function openAwsSession(settings: AwsSettings): Promise<AwsSession> {
  refuseEmpty(settings, ["region", "profile", "sts_region"], AT);
  for (const endpoints of settings.endpoints) refuseEmpty(endpoints, ["lakeformation", "sts", "glue"], AT);
  silenceSdk();
  await exportForSdk(settings);
  const agent = await agentFor(settings);
  const timeouts = { connectionTimeout: 10_000, socketTimeout: 60_000 };
  const shared: ClientConfig = {
    ...(settings.region && { region: settings.region }),
    ...(settings.profile && { profile: settings.profile }),
    ...(settings.retry_mode && { retryMode: settings.retry_mode }),
    ...(settings.use_fips_endpoint !== null && { useFipsEndpoint: settings.use_fips_endpoint }),
    ...(settings.use_dualstack_endpoint !== null && {
      useDualstackEndpoint: settings.use_dualstack_endpoint,
    }),
    maxAttempts: Math.max(1, settings.max_retries),
    requestHandler: { httpAgent: agent, httpsAgent: agent, ...timeouts },
  };
  const unsigned: AwsSession["configFor"] = (service, given) => {
    const endpoint = settings.endpoints.find((block) => block[service])?.[service];
    const region = (service === "sts" && settings.sts_region) || given;
    return { ...shared, ...(region && { region }), ...(endpoint && { endpoint: endpointUrl(endpoint) }) };
  };
  const found = concealing(await credentialsOf(settings, shared, unsigned("sts")));
  const credentials: AwsCredentials = (properties) =>
    found(properties).catch((cause: unknown) => {
      const advice = "Check the keys or the profile, and that they may assume each role.";
      if (cause instanceof Fault) throw cause;
      throw new Fault("Cannot get AWS credentials", `${messageOf(cause)}\n${advice}`, { cause });
    });
  return {
    configFor: (service, region) => ({ ...unsigned(service, region), credentials }),
    close(): void {
      for (const each of [agent, agent.httpAgent, agent.httpsAgent]) each.destroy();
    },
  };
}

/** A client takes these from the environment alone. Each provider configuration has a process to itself. */
async function exportForSdk(settings: AwsSettings): Promise<void> {
  // Unlike the other SDKs, this one would take an empty variable for a region.
  if (process.env.AWS_REGION === "") delete process.env.AWS_REGION;
  if (/^(true|1)$/i.test(settings.skip_metadata_api_check ?? ""))
    process.env.AWS_EC2_METADATA_DISABLED = "true";
  for (const [name, variable] of [
    ["shared_config_files", "AWS_CONFIG_FILE"],
    ["shared_credentials_files", "AWS_SHARED_CREDENTIALS_FILE"],
  ] as const) {
    const [file, ...more] = settings[name] ?? [];
    if (more.length > 0) throw new Fault(`${name} lists several files`, "List the one that has the profile.");
    if (file === undefined) continue;
    const path = file.replace(/^~(?=[/\\])/, homedir());
    // The SDK takes a missing file for an empty one, and goes on to sign in as somebody else.
    await access(path).catch((cause: unknown) => {
      throw new Fault(`Cannot read ${name}`, messageOf(cause), { cause });
    });
    process.env[variable] = path;
  }
}

function endpointUrl(text: string): string {
  const url = text.includes("://") ? text.trim() : `https://${text.trim()}`;
  if (URL.canParse(url)) return url;
  throw new Fault(`${JSON.stringify(text)} is no endpoint`, "Write it as https://host or https://host:port.");
}

async function agentFor(settings: AwsSettings): Promise<ProxyAgent> {
  const { custom_ca_bundle: bundle } = settings;
  const proxy = (settings.https_proxy ?? settings.http_proxy ?? "").trim();
  if (proxy) parseProxy(proxy, [...AT, "https_proxy"]);
  // In Go, and so for the vendor's provider, a domain stands for the hosts under it too.
  const direct = (settings.no_proxy ?? "").replace(/(?<=^|[\s,])[a-z][^\s,]*/gi, ".$&");
  const ca = bundle && (await readCertificates({ value: bundle, at: [...AT, "custom_ca_bundle"] }));
  return new ProxyAgent({
    keepAlive: true,
    ...(settings.insecure && { rejectUnauthorized: false }),
    // Given as `ca`, the bundle would be parsed again for each connection.
    ...(ca && { secureContext: createSecureContext({ ca }) }),
    getProxyForUrl(url: string): string {
      const target = new URL(url);
      const { protocol, port, origin } = target;
      const host = hostOf(target);
      if (isLoopback(host)) return "";
      if (protocol !== "https:") {
        throw new Fault(
          `${origin} is not encrypted`,
          "Plain http is for loopback only. Use an https endpoint.",
        );
      }
      if (!proxy || bypassesProxy({ host, port: Number(port || 443) }, direct)) return "";
      return proxy.includes("://") ? proxy : `http://${proxy}`;
    },
  });
}

type WebIdentity = NonNullable<AwsSettings["assume_role_with_web_identity"]>;
type Session = Pick<WebIdentity, "role_arn" | "session_name" | "duration" | "policy" | "policy_arns">;

async function credentialsOf(
  settings: AwsSettings,
  shared: ClientConfig,
  sts: ClientConfig,
): Promise<AwsCredentials> {
  const assume = async (source: AwsCredentials, params: AssumeRoleRequest): ReturnType<AwsCredentials> => {
    const { fromTemporaryCredentials } = await import("@aws-sdk/credential-providers");
    return fromTemporaryCredentials({ masterCredentials: concealing(source), params, clientConfig: sts })();
  };
  // SSO shares `clientConfig`, so the endpoint of STS cannot go there.
  const chain: ChainOptions = {
    clientConfig: shared,
    roleAssumer: (source, params) => assume(async () => source, params),
    roleAssumerWithWebIdentity: (params) => assumeWithToken(params, sts),
  };
  const { assume_role_with_web_identity: web } = settings;
  let credentials = web ? webCredentials(web, sts) : await ownCredentials(settings, chain, AT);
  for (const role of settings.assume_role) {
    // Modules switch a role off by making its ARN null.
    if (role.role_arn === null) continue;
    const params = {
      ...sessionOf(role),
      ExternalId: role.external_id ?? undefined,
      SourceIdentity: role.source_identity ?? undefined,
      Tags: role.tags ? Object.entries(role.tags).map(([Key, Value]) => ({ Key, Value })) : undefined,
      TransitiveTagKeys: role.transitive_tag_keys?.slice(),
    };
    const source = credentials;
    credentials = () => assume(source, params);
  }
  return credentials;
}

function webCredentials(web: WebIdentity, sts: ClientConfig): AwsCredentials {
  const session = sessionOf(web);
  const { web_identity_token: token, web_identity_token_file: file } = web;
  if (!(token ?? file)) {
    throw new Fault("The web identity has no token", "Set web_identity_token or web_identity_token_file.");
  }
  return async () => {
    const WebIdentityToken = token ?? (await readFile(file ?? "", "utf8"));
    return assumeWithToken({ ...session, WebIdentityToken }, sts);
  };
}

async function assumeWithToken(
  request: AssumeRoleWithWebIdentityRequest,
  sts: ClientConfig,
): ReturnType<AwsCredentials> {
  const { fromWebToken } = await import("@aws-sdk/credential-providers");
  return fromWebToken({
    roleArn: request.RoleArn ?? "",
    roleSessionName: request.RoleSessionName,
    durationSeconds: request.DurationSeconds,
    policy: request.Policy,
    policyArns: request.PolicyArns,
    webIdentityToken: conceal(request.WebIdentityToken?.trim()) ?? "",
    clientConfig: sts,
  })();
}

function sessionOf({
  role_arn: role,
  session_name: name,
  duration,
  policy,
  policy_arns: arns,
}: Session): AssumeRoleRequest {
  if (!role) throw new Fault("role_arn is empty", "Give the ARN of the role to assume, or remove the block.");
  const seconds = duration === null ? undefined : (parseDuration(duration, "s") ?? 0);
  if (seconds !== undefined && (seconds < 900 || seconds > 43_200)) {
    throw new Fault(`A session cannot last ${JSON.stringify(duration)}`, "Set duration between 15m and 12h.");
  }
  return {
    RoleArn: role,
    RoleSessionName: name ?? "grantwise",
    DurationSeconds: seconds,
    Policy: policy ?? undefined,
    PolicyArns: arns?.map((arn) => ({ arn })),
  };
}
