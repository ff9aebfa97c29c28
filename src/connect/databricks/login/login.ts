import pMemoize from "p-memoize";
import { type Chosen, chooseLogin } from "./choose.ts";
import type { Credential, LoginContext } from "./method.ts";

/** Azure Databricks refuses a token that has less than 30 seconds left. */
const MARGIN_MS = 40_000;

/** A connection's one credential, renewed once for all who wait. */
export class Login {
  readonly #context: LoginContext;
  #chosen: Promise<Chosen> | undefined;
  #current: Credential | undefined;
  #renewAt = Number.POSITIVE_INFINITY;

  readonly #successorOf = pMemoize(async (_expired: Credential) =>
    this.#hold(await (await this.#choose()).issue()),
  );

  constructor(context: LoginContext) {
    this.#context = context;
  }

  async type(): Promise<string> {
    return (await this.#choose()).type;
  }

  async credential(): Promise<Credential> {
    const { first } = await this.#choose();
    const current = this.#current ?? this.#hold(first);
    return Date.now() < this.#renewAt ? current : this.#successorOf(current);
  }

  /** Another in place of one that the workspace refused, if there can be another. */
  async replace(refused: Credential): Promise<Credential | undefined> {
    return refused.expiresAt === undefined ? undefined : this.#successorOf(refused);
  }

  /** A refusal is remembered, as repeating it for each block could lock the account. */
  #choose(): Promise<Chosen> {
    this.#chosen ??= chooseLogin(this.#context);
    return this.#chosen;
  }

  #hold(credential: Credential): Credential {
    const { expiresAt = Number.POSITIVE_INFINITY } = credential;
    this.#current = credential;
    this.#renewAt = expiresAt - Math.min(MARGIN_MS, (expiresAt - Date.now()) / 2);
    return credential;
  }
}
