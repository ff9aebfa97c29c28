import { createSecretKey, randomBytes } from "node:crypto";
import jwt, { type JwtPayload } from "jsonwebtoken";
import { type Identity, type Principal, TENANT_ID } from "./tenant.ts";

export const STORAGE_AUDIENCE = "https://storage.azure.com";
export const ARM_AUDIENCE = "https://management.azure.com";
const FEDERATION_AUDIENCE = "api://AzureADTokenExchange";

export type TokenVerdict = Identity | "missing" | "invalid" | "expired" | "wrong-audience";

/** Issues and checks JWTs. Only this process can verify them, so one secret key is enough. */
export class Tokens {
  readonly lifetimeSeconds: number;
  readonly #key = createSecretKey(randomBytes(32));
  #issued = 0;
  #expiredUpTo = 0;

  constructor(lifetimeSeconds: number = 3599) {
    this.lifetimeSeconds = lifetimeSeconds;
  }

  /** Groups are fixed when a token is issued, so a change of membership needs a new one. */
  issue({ id, clientId, groups, upn }: Principal, audience: string): string {
    const claims = { oid: id, tid: TENANT_ID, appid: clientId, groups, upn, idtyp: upn ? "user" : "app" };
    return jwt.sign({ ...claims, ver: "1.0", uti: String(++this.#issued) }, this.#key, {
      audience,
      subject: id,
      issuer: `https://sts.windows.net/${TENANT_ID}/`,
      expiresIn: this.lifetimeSeconds,
    });
  }

  expireAll(): void {
    this.#expiredUpTo = this.#issued;
  }

  check(authorization: string | undefined, audiences: readonly string[]): TokenVerdict {
    const token = authorization?.match(/^Bearer (.+)$/)?.[1];
    if (token === undefined) return "missing";
    const claims = this.#verify(token);
    if (typeof claims === "string") return claims;
    if (Number(claims.uti) <= this.#expiredUpTo) return "expired";
    if (!audiences.includes(String(claims.aud).replace(/\/$/, ""))) return "wrong-audience";
    return { id: claims.oid, groups: claims.groups };
  }

  /** What a CI system or Kubernetes would give the workload, to exchange for a token. */
  federated({ clientId }: Principal): string {
    return jwt.sign({}, this.#key, {
      audience: FEDERATION_AUDIENCE,
      subject: `workload:${clientId}`,
      issuer: "https://workloads.example.com",
      expiresIn: this.lifetimeSeconds,
    });
  }

  federates(assertion: string, { clientId }: Principal): boolean {
    const claims = this.#verify(assertion);
    return typeof claims !== "string" && claims.sub === `workload:${clientId}`;
  }

  #verify(token: string): JwtPayload | "invalid" | "expired" {
    try {
      return jwt.verify(token, this.#key, { algorithms: ["HS256"] }) as JwtPayload;
    } catch (error) {
      return error instanceof jwt.TokenExpiredError ? "expired" : "invalid";
    }
  }
}
