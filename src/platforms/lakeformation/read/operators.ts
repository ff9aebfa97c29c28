import {
  type DataLakePrincipal,
  GetDataLakePrincipalCommand,
  GetDataLakeSettingsCommand,
} from "@aws-sdk/client-lakeformation";
import { callAws } from "../../../connect/aws/call.ts";
import type { ClientConfig } from "../../../connect/aws/session.ts";
import type { AwsSettings } from "../../../connect/aws/settings.ts";
import { Fault, messageOf } from "../../../engine/fault.ts";
import { type Client, Refusal } from "../client.ts";
import type { LakeContext, Operator } from "../model.ts";
import { accountIn, identityOf, principalName } from "../principals.ts";

export type Identities = Pick<LakeContext, "account" | "caller" | "operators" | "administrators">;

/** IAM names the caller when it denies a call, which is all that the call would have said. */
const DENIED_CALLER = /^User: (arn:\S+) is not authorized/;

/** Who is calling, in which account, and whether that is an administrator of the data lake. */
export async function identify(
  client: Client,
  settings: AwsSettings,
  sts: ClientConfig,
): Promise<Identities> {
  const [principal, lake] = await Promise.all([
    client.askOptional((sdk, options) => sdk.send(new GetDataLakePrincipalCommand(), options)),
    client.askOptional((sdk, options) => sdk.send(new GetDataLakeSettingsCommand(), options)),
  ]);
  const named =
    principal instanceof Refusal ? DENIED_CALLER.exec(principal.message)?.[1] : principal.Identity;
  const arn = named && accountIn(named) ? named : await askSts(settings, sts, client.signal);
  const account = accountIn(arn);
  const { allowed_account_ids: allowed, forbidden_account_ids: forbidden } = settings;
  if ((allowed?.length && !allowed.includes(account)) || forbidden?.includes(account)) {
    throw new Fault(
      `The AWS account ${account} is not allowed`,
      `The credentials are those of ${arn}. Use others, or change ${forbidden ? "forbidden" : "allowed"}_account_ids.`,
    );
  }

  const { DataLakeAdmins: admins, ReadOnlyAdmins: readers } =
    (!(lake instanceof Refusal) && lake.DataLakeSettings) || {};
  const operatorOf = (who: string): Operator => {
    const isAmong = (list: readonly DataLakePrincipal[] = []): boolean =>
      list.some((each) => identityOf(each.DataLakePrincipalIdentifier ?? "") === identityOf(who));
    if (isAmong(admins)) return { arn: who, standing: "admin" };
    if (isAmong(readers)) return { arn: who, standing: "read-only admin" };
    return { arn: who, standing: admins?.length ? "ordinary" : "unknown" };
  };
  const caller = operatorOf(arn);
  const others = settings.operator === null ? [] : [operatorOf(principalName(settings.operator))];
  const administrators = [...(admins ?? []), ...(readers ?? [])].map((each) =>
    operatorOf(each.DataLakePrincipalIdentifier ?? ""),
  );
  return { account, caller, operators: [caller, ...others], administrators };
}

async function askSts(settings: AwsSettings, config: ClientConfig, signal: AbortSignal): Promise<string> {
  const unknown = (reason: string): Fault =>
    new Fault("Cannot tell who the AWS caller is", `${reason} Allow lakeformation:GetDataLakePrincipal.`);
  const endpoint = config.endpoint ?? process.env.AWS_ENDPOINT_URL_STS ?? process.env.AWS_ENDPOINT_URL;
  if (settings.skip_requesting_account_id && !endpoint) {
    throw unknown("Lake Formation would not say, and skip_requesting_account_id forbids asking STS.");
  }
  const { GetCallerIdentityCommand, STSClient } = await import("@aws-sdk/client-sts");
  const sts = new STSClient(config);
  const { Arn = "" } = await callAws(sts, signal, (options) =>
    sts.send(new GetCallerIdentityCommand(), options),
  ).catch((error: unknown) => {
    signal.throwIfAborted();
    throw unknown(`Lake Formation would not say, and STS failed: ${messageOf(error)}.`);
  });
  return Arn;
}
