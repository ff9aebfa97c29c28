import * as z from "zod";
import { AwsError } from "./errors.ts";
import { type Caller, callerArn, type Identity, uniqueId } from "./identities.ts";
import type { Lake } from "./lake.ts";
import type { Operations } from "./protocols.ts";
import { parse } from "./wire.ts";

export const SECRET_ACCESS_KEY = "sandbox";
const MAX_CHAINED_SECONDS = 3600;

const assumeRequest = z.object({
  RoleArn: z.string().min(20),
  RoleSessionName: z.string().regex(/^[\w+=,.@-]{2,64}$/),
  DurationSeconds: z.coerce.number().int().min(900).max(43_200).default(3600),
  ExternalId: z.string().optional(),
  WebIdentityToken: z.string().optional(),
});

export function stsOperations(lake: Lake): Operations {
  return {
    GetCallerIdentity: (caller) => ({
      Arn: callerArn(caller),
      UserId: userId(caller),
      Account: caller.identity.account,
    }),
    AssumeRole(caller, input) {
      const request = parse(assumeRequest, input);
      const role = lake.identities.byArn(request.RoleArn);
      const { arn, account } = caller.identity;
      const trusted = role?.type === "role" && (role.trusts.includes(arn) || role.trusts.includes(account));
      if (!trusted || (role.externalId !== undefined && role.externalId !== request.ExternalId)) {
        throw denied(
          `User: ${callerArn(caller)} is not authorized to perform: sts:AssumeRole on resource: ${request.RoleArn}`,
        );
      }
      if (caller.session && request.DurationSeconds > MAX_CHAINED_SECONDS) {
        throw tooLong("the 1 hour session limit for roles assumed by role chaining");
      }
      return startSession(lake, role, request);
    },
  };
}

/** The one call that is not signed. */
export function assumeRoleWithWebIdentity(lake: Lake, input: unknown): object {
  const request = parse(assumeRequest, input);
  const role = lake.identities.byArn(request.RoleArn);
  if (role?.webIdentityToken === undefined)
    throw denied("Not authorized to perform sts:AssumeRoleWithWebIdentity");
  if (role.webIdentityToken !== request.WebIdentityToken?.trim()) {
    throw new AwsError("InvalidIdentityToken", "The web identity token could not be validated.");
  }
  return startSession(lake, role, request);
}

function startSession(lake: Lake, identity: Identity, request: z.output<typeof assumeRequest>): object {
  const { RoleSessionName, DurationSeconds } = request;
  if (DurationSeconds > identity.maxSessionSeconds) throw tooLong("the MaxSessionDuration set for this role");
  const session = lake.identities.startSession(
    identity,
    RoleSessionName,
    lake.now() + DurationSeconds * 1000,
  );
  return {
    Credentials: {
      AccessKeyId: session.accessKeyId,
      SecretAccessKey: SECRET_ACCESS_KEY,
      SessionToken: session.token,
      Expiration: new Date(session.expires).toISOString(),
    },
    AssumedRoleUser: { Arn: callerArn({ identity, session }), AssumedRoleId: userId({ identity, session }) },
  };
}

export function iamOperations(lake: Lake): Operations {
  return {
    GetRole({ identity }, input) {
      const { RoleName } = parse(z.object({ RoleName: z.string() }), input);
      const role = lake.identities.named(identity.account, "role", RoleName);
      if (!role) throw new AwsError("NoSuchEntity", `The role with name ${RoleName} cannot be found.`, 404);
      return {
        Role: {
          Path: role.path,
          RoleName: role.name,
          RoleId: uniqueId(role),
          Arn: role.arn,
          CreateDate: "2024-01-01T00:00:00Z",
          MaxSessionDuration: role.maxSessionSeconds,
        },
      };
    },
  };
}

function userId({ identity, session }: Caller): string {
  return session ? `${uniqueId(identity)}:${session.name}` : uniqueId(identity);
}

function denied(message: string): AwsError {
  return new AwsError("AccessDenied", message, 403);
}

function tooLong(limit: string): AwsError {
  return new AwsError("ValidationError", `The requested DurationSeconds exceeds ${limit}.`);
}
