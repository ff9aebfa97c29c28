import { randomBytes } from "node:crypto";
import { ApiError, denied } from "../errors.ts";
import type { Principal } from "./directory.ts";

/** A personal access token, one from the OAuth endpoint, or one from elsewhere such as Entra. */
export type TokenKind = "personal" | "oauth" | "external";

interface Token {
  readonly kind: TokenKind;
  readonly holder: Principal;
  expiresAt: number;
}

/** The secrets that prove who is calling. */
export class Credentials {
  readonly tokenLifetimeSeconds: number;
  readonly #tokens = new Map<string, Token>();
  readonly #passwords = new Map<string, Principal>();
  readonly #federated = new Map<string, Principal>();

  constructor(tokenLifetimeSeconds: number) {
    this.tokenLifetimeSeconds = tokenLifetimeSeconds;
  }

  addToken(holder: Principal, kind: TokenKind, token = `sandbox-${randomBytes(16).toString("hex")}`): string {
    const lifetime = kind === "oauth" ? this.tokenLifetimeSeconds : Number.POSITIVE_INFINITY;
    this.#tokens.set(token, { kind, holder, expiresAt: Date.now() + lifetime * 1000 });
    return token;
  }

  /** A user's password, or a service principal's OAuth secret. */
  addPassword(holder: Principal, password: string): void {
    this.#passwords.set(`${holder.name}:${password}`, holder);
  }

  /** An identity provider's token that a federation policy accepts. */
  addFederated(holder: Principal, idToken: string): void {
    this.#federated.set(idToken, holder);
  }

  expireOAuthTokens(): void {
    for (const token of this.#tokens.values()) if (token.kind === "oauth") token.expiresAt = 0;
  }

  deletePersonalTokens(unless: (holder: Principal) => boolean): void {
    for (const [text, { kind, holder }] of this.#tokens) {
      if (kind === "personal" && !unless(holder)) this.#tokens.delete(text);
    }
  }

  byPassword(name: string, password: string): Principal | undefined {
    return unlessDeleted(this.#passwords.get(`${name.toLowerCase()}:${password}`));
  }

  byFederated(idToken: string): Principal | undefined {
    return unlessDeleted(this.#federated.get(idToken));
  }

  byToken(text: string): Principal {
    const token = this.#tokens.get(text);
    if (!token || token.holder.deleted) throw denied("Invalid access token.");
    if (token.expiresAt <= Date.now()) throw new ApiError(401, "UNAUTHENTICATED", "Token is expired");
    return token.holder;
  }
}

function unlessDeleted(principal: Principal | undefined): Principal | undefined {
  return principal?.deleted ? undefined : principal;
}
