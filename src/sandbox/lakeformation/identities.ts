import { AwsError, invalidInput } from "./errors.ts";

export const IAM_ALLOWED_PRINCIPALS = "IAM_ALLOWED_PRINCIPALS";

export interface Account {
  readonly id: string;
  readonly crossAccountVersion: number;
  /** The ARNs of the organization and the units that the account is in. */
  readonly memberOf: readonly string[];
}

/** An IAM role or user. */
export interface Identity {
  readonly arn: string;
  readonly account: string;
  readonly type: "role" | "user";
  readonly name: string;
  readonly path: string;
  readonly accessKeyId: string;
  readonly access: "admin" | "read-only-admin" | "ordinary";
  /** IAM actions that its policies do not allow, such as `lakeformation:ListPermissions`. */
  readonly deniedActions: readonly string[];
  /** The ARNs and account ids that may assume it. */
  readonly trusts: readonly string[];
  readonly externalId?: string;
  readonly webIdentityToken?: string;
  readonly maxSessionSeconds: number;
  /** Lake Formation learns of a new role some time after IAM does. */
  readonly knownFrom: number;
}

export interface Session {
  readonly identity: Identity;
  readonly name: string;
  readonly accessKeyId: string;
  readonly token: string;
  readonly expires: number;
}

/** Who signed a request. */
export interface Caller {
  readonly identity: Identity;
  readonly session?: Session;
}

const PRINCIPAL_ARN =
  /^arn:[\w-]+:(iam::\d{12}:(role|user|saml-provider)|sts::\d{12}:federated-user|quicksight:[\w-]+:\d{12}:(user|group)|organizations::\d{12}:(organization|ou)|identitystore:::(user|group))\/./;

/** The account that a principal is in. Organizations and Identity Center principals are in none. */
export function accountOf(principal: string): string | undefined {
  return /^(?:arn:[\w-]+:(?:iam|sts|quicksight):[\w-]*:)?(\d{12})(?::|$)/.exec(principal)?.[1];
}

export function isOutside(account: string, principal: string): boolean {
  return principal.includes(":organizations:") || (accountOf(principal) ?? account) !== account;
}

/** A session's ARN leaves out the path of its role. */
export function callerArn({ identity, session }: Caller): string {
  if (!session) return identity.arn;
  return `arn:aws:sts::${identity.account}:assumed-role/${identity.name}/${session.name}`;
}

export function uniqueId({ type, accessKeyId }: Identity): string {
  return `${type === "role" ? "AROA" : "AIDA"}${accessKeyId.slice(4)}`;
}

/** Accounts, their IAM identities and the keys that sign for them. */
export class Identities {
  readonly accounts = new Map<string, Account>();
  readonly #byName = new Map<string, Identity>();
  readonly #nameByKey = new Map<string, string>();
  readonly #sessions = new Map<string, Session>();

  /** Replaces the identity of that name, if there is one. */
  put(identity: Identity): void {
    const name = nameKey(identity.account, identity.type, identity.name);
    this.#byName.set(name, identity);
    this.#nameByKey.set(identity.accessKeyId, name);
  }

  delete({ account, type, name }: Identity): void {
    this.#byName.delete(nameKey(account, type, name));
  }

  named(account: string, type: string, name: string): Identity | undefined {
    return this.#byName.get(nameKey(account, type, name));
  }

  byArn(arn: string): Identity | undefined {
    const identity = this.#ignoringPath(arn);
    return identity?.arn === arn ? identity : undefined;
  }

  withAccess(account: string, access: Identity["access"]): Identity[] {
    return [...this.#byName.values()].filter((one) => one.account === account && one.access === access);
  }

  startSession(identity: Identity, name: string, expires: number): Session {
    const accessKeyId = `ASIASANDBOX${String(this.#sessions.size).padStart(9, "0")}`;
    const session = { identity, name, accessKeyId, token: `sandbox-token-${accessKeyId}`, expires };
    this.#sessions.set(accessKeyId, session);
    return session;
  }

  authenticate(accessKeyId: string, token: string | undefined, now: number): Caller {
    const session = this.#sessions.get(accessKeyId);
    const name = this.#nameByKey.get(session?.identity.accessKeyId ?? accessKeyId);
    const identity = this.#byName.get(name ?? "");
    if (!identity || token !== session?.token) {
      const message = "The security token included in the request is invalid.";
      throw new AwsError("UnrecognizedClientException", message, 403);
    }
    if (session && session.expires <= now) {
      throw new AwsError(
        "ExpiredTokenException",
        "The security token included in the request is expired",
        403,
      );
    }
    return { identity, session };
  }

  /** Throws unless Lake Formation would take this as a grantee. Only IAM roles and users must exist. */
  checkPrincipal(principal: string, now: number): void {
    if (principal === IAM_ALLOWED_PRINCIPALS || /^\d{12}(:IAMPrincipals)?$/.test(principal)) return;
    if (!principal.startsWith("arn:")) {
      throw invalidInput(`Invalid ARN:ARNs must start with 'arn:': ${principal}`);
    }
    const type = PRINCIPAL_ARN.exec(principal);
    if (type && type[2] !== "role" && type[2] !== "user") return;
    const identity = type ? this.#ignoringPath(principal) : undefined;
    if (!identity || identity.knownFrom > now) throw invalidInput(`Invalid principal, arn: ${principal}`);
    if (identity.arn !== principal) throw invalidInput(`Invalid path for user, arn: ${principal}`);
  }

  #ignoringPath(arn: string): Identity | undefined {
    const [, account = "", type = "", name = ""] = /:iam::(\d{12}):(\w+)\/(?:.*\/)?([^/]+)$/.exec(arn) ?? [];
    return this.named(account, type, name);
  }
}

function nameKey(account: string, type: string, name: string): string {
  return `${account}:${type}/${name.toLowerCase()}`;
}
