import { AwsError, accessDenied } from "./errors.ts";
import { glueOperations } from "./glue-api.ts";
import { type Caller, callerArn } from "./identities.ts";
import { assumeRoleWithWebIdentity, iamOperations, stsOperations } from "./identity-api.ts";
import type { Lake } from "./lake.ts";
import { lakeFormationOperations } from "./lakeformation-api.ts";
import { type Invocation, type Operations, protocolOf, signerOf } from "./protocols.ts";

/** An API call as the services saw it. */
export interface Call extends Invocation {
  readonly service: string;
  /** The role or user that signed it. */
  readonly caller?: string;
}

/** One address for four services: it authenticates, applies IAM and throttling, and dispatches. */
export class Gateway {
  readonly calls: Call[] = [];
  readonly #lake: Lake;
  readonly #services: Readonly<Record<string, Operations>>;
  #lakeFormationCalls = 0;

  constructor(lake: Lake, writeMs: number) {
    this.#lake = lake;
    this.#services = {
      lakeformation: lakeFormationOperations(lake, writeMs),
      glue: glueOperations(lake),
      sts: stsOperations(lake),
      iam: iamOperations(lake),
    };
  }

  async fetch(request: Request): Promise<Response> {
    const protocol = protocolOf(request);
    try {
      const invocation = await protocol.read(request);
      return protocol.reply(invocation.operation, await this.#dispatch(request, invocation));
    } catch (error) {
      if (!(error instanceof AwsError)) throw error;
      const denied = error.name === "AccessDeniedException";
      const status = denied ? this.#lake.switches.get("deniedStatus") : error.status;
      return protocol.fail(new AwsError(error.name, error.message, status));
    }
  }

  #dispatch(request: Request, { operation, input }: Invocation): object | Promise<object> {
    const lake = this.#lake;
    if (operation === "AssumeRoleWithWebIdentity") {
      this.calls.push({ service: "sts", operation, input });
      return assumeRoleWithWebIdentity(lake, input);
    }
    const signer = signerOf(request);
    if (!signer)
      throw new AwsError("MissingAuthenticationTokenException", "Missing Authentication Token", 403);
    const { service, accessKeyId } = signer;
    const token = request.headers.get("x-amz-security-token") ?? undefined;
    const caller = lake.identities.authenticate(accessKeyId, token, lake.now());
    this.calls.push({ service, operation, input, caller: caller.identity.arn });

    const operations = this.#services[service] ?? {};
    const run = Object.hasOwn(operations, operation) ? operations[operation] : undefined;
    if (!run) {
      throw new AwsError(
        "UnknownOperationException",
        `The sandbox does not serve ${service}:${operation}.`,
        404,
      );
    }
    checkIam(caller, service, operation);
    if (service === "lakeformation") this.#throttle();
    return run(caller, input);
  }

  #throttle(): void {
    const type = this.#lake.switches.get("throttleEveryFifth");
    if (++this.#lakeFormationCalls % 5 === 0 && type !== "off") throw new AwsError(type, "Rate exceeded");
  }
}

function checkIam(caller: Caller, service: string, operation: string): void {
  const action = `${service}:${operation}`;
  const { deniedActions } = caller.identity;
  if (action === "sts:GetCallerIdentity") return;
  if (deniedActions.includes(action) || deniedActions.includes(`${service}:*`)) {
    throw accessDenied(
      `User: ${callerArn(caller)} is not authorized to perform: ${action} because no identity-based policy allows the ${action} action`,
    );
  }
}

/** How an injected HTTP status is worded. */
export function refusal(status: number, request: Request): Response {
  const error =
    status === 429
      ? new AwsError("ThrottlingException", "Rate exceeded", status)
      : new AwsError("InternalServiceException", "An internal service error occurred.", status);
  return protocolOf(request).fail(error);
}
