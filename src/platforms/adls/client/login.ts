import type { PipelinePolicy } from "@azure/core-rest-pipeline";
import type { AccessToken, TokenCredential } from "@azure/identity";
import pMemoize from "p-memoize";
import { azureEndpoints, azureLogin } from "../../../connect/azure/login.ts";
import { tokenSource } from "../../../connect/token.ts";
import type { Identity } from "../access.ts";
import { canonicalId } from "../declaration.ts";
import type { AdlsSettings } from "../settings.ts";
import { Memo } from "./memo.ts";

/** The same in every cloud. */
export const STORAGE_SCOPE = "https://storage.azure.com/.default";

const RENEW_BEFORE_MS = 120_000;

const ISSUER = {
  name: "an Entra ID token",
  advice: "Check the credentials of the azure block and the ARM_ variables, or sign in with `az login`.",
  at: undefined,
};

/** The cloud and the Entra login. Neither is asked until it is needed. */
export class Login {
  readonly #settings: AdlsSettings;
  readonly #signal: AbortSignal;
  readonly #credential = new Memo<TokenCredential>();
  readonly #tokens = new Memo<AccessToken>();

  constructor(settings: AdlsSettings, signal: AbortSignal) {
    this.#settings = settings;
    this.#signal = signal;
  }

  readonly endpoints = pMemoize(() => azureEndpoints(this.#settings, this.#signal));

  /** Microsoft's own policy refuses plain http even on loopback, the only place where we allow it. */
  bearer(scope: string): PipelinePolicy {
    return {
      name: "bearerToken",
      sendRequest: async (request, next) => {
        const sendWith = (token: string): ReturnType<typeof next> => {
          request.headers.set("authorization", `Bearer ${token}`);
          return next(request);
        };
        const token = await this.#token(scope);
        const reply = await sendWith(token);
        if (reply.status !== 401) return reply;
        // Our clock may be behind the service's.
        const renewed = await this.#token(scope, token);
        return renewed === token ? reply : sendWith(renewed);
      },
    };
  }

  /** Who storage takes the login for. A token that cannot be read names nobody. */
  readonly caller = pMemoize(async (): Promise<Identity> => {
    const [, payload = ""] = (await this.#token(STORAGE_SCOPE)).split(".");
    try {
      const { oid, groups = [] } = JSON.parse(Buffer.from(payload, "base64url").toString());
      return { id: canonicalId(oid), groups: groups.map(canonicalId) };
    } catch {
      return { id: "", groups: [] };
    }
  });

  async #token(scope: string, refused?: string): Promise<string> {
    const kept = (): Promise<AccessToken> => this.#tokens.get(scope, () => this.#issue(scope));
    const stale = kept();
    const { token, expiresOnTimestamp } = await stale;
    if (token !== refused && expiresOnTimestamp - Date.now() > RENEW_BEFORE_MS) return token;
    // A credential keeps its tokens too, and would give the same one again.
    if (token === refused) this.#credential.clear();
    this.#tokens.forget(scope, stale);
    return (await kept()).token;
  }

  async #issue(scope: string): Promise<AccessToken> {
    const { authorityHost } = await this.endpoints();
    let expiresOnTimestamp = 0;
    const token = await tokenSource(ISSUER, async (abortSignal) => {
      const credential = await this.#credential.get("", () => azureLogin(this.#settings, authorityHost));
      const issued = await credential.getToken(scope, { abortSignal });
      if (!issued) throw new Error("The credential gave no token");
      expiresOnTimestamp = issued.expiresOnTimestamp;
      return issued.token;
    })(AbortSignal.any([this.#signal]));
    return { token, expiresOnTimestamp };
  }
}
