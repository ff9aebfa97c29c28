import { LakeFormationClient, LakeFormationServiceException } from "@aws-sdk/client-lakeformation";
import pLimit from "p-limit";
import pRetry from "p-retry";
import { callAws } from "../../connect/aws/call.ts";
import type { ClientConfig } from "../../connect/aws/session.ts";
import { pagesOf } from "../../connect/pages.ts";
import { Fault, isFault, messageOf } from "../../engine/fault.ts";
import { redacted } from "../../support/secrets.ts";

const REQUESTS_AT_ONCE = 10;

/** The service's no, to a request or to one entry of a batch. */
export class Refusal extends Error {
  constructor(type: string, message: string) {
    super(redacted(message.trim()));
    this.name = type;
  }

  /** IAM's throttling has been seen to surface as invalid input. */
  get isPassing(): boolean {
    return (
      /^(ConcurrentModification|OperationTimeout|InternalService|Throttl)/.test(this.name) ||
      this.message.includes("Rate exceeded")
    );
  }

  get isDenial(): boolean {
    return this.name === "AccessDeniedException";
  }
}

/** Repeats work for as long as the service says that it is busy, or `isDown`, for up to two minutes. */
export function patiently<T>(
  signal: AbortSignal,
  work: () => Promise<T>,
  isDown: (error: unknown) => boolean = () => false,
): Promise<T> {
  return pRetry(work, {
    retries: Number.POSITIVE_INFINITY,
    maxRetryTime: 120_000,
    minTimeout: 50,
    maxTimeout: 5000,
    randomize: true,
    shouldRetry: ({ error }) => (error instanceof Refusal && error.isPassing) || isDown(error),
    signal,
  }).catch((error: unknown) => {
    if (!(error instanceof Refusal && error.isPassing)) throw error;
    throw new Fault("Lake Formation stayed busy for two minutes", `${error}. Run again to finish.`);
  });
}

type Send<T> = (sdk: LakeFormationClient, options: { abortSignal: AbortSignal }) => Promise<T>;

/** One region's Lake Formation. The SDK signs, and retries what HTTP and the network call for. */
export class Client {
  readonly signal: AbortSignal;
  readonly #sdk: LakeFormationClient;
  readonly #limit = pLimit(REQUESTS_AT_ONCE);
  #hasAnswered = false;

  constructor(config: ClientConfig, signal: AbortSignal) {
    this.#sdk = new LakeFormationClient(config);
    this.#sdk.middlewareStack.add(
      (next) => async (args) => {
        const reply = await next(args);
        refusePage(reply.response as RawReply);
        return reply;
      },
      { step: "build" },
    );
    this.signal = signal;
  }

  region(): Promise<string> {
    return this.#sdk.config.region().catch((cause: unknown) => {
      throw new Fault(
        "No AWS region is set",
        `${messageOf(cause)}. Set region in the aws block, or AWS_REGION.`,
      );
    });
  }

  /** A refusal is an answer, whose meaning the caller knows. Having no answer is a Fault. */
  async ask<T>(send: Send<T>): Promise<T | Refusal> {
    const { signal } = this;
    const attempt = (): Promise<T> =>
      this.#limit(() => callAws(this.#sdk, signal, (options) => send(this.#sdk, options))).catch(
        (error: unknown) => {
          signal.throwIfAborted();
          throw classify(error);
        },
      );
    // An endpoint that has never answered is more often mistyped than down.
    const isDown = (error: unknown): boolean =>
      this.#hasAnswered && isFault(error, "unreachable") && statusOf(error.cause) === undefined;
    try {
      const answer = await patiently(signal, attempt, isDown);
      this.#hasAnswered = true;
      return answer;
    } catch (error) {
      if (error instanceof Refusal) return error;
      throw error;
    }
  }

  /** For a call that there is a way round. Any reply that is no success is a refusal, a server's error too. */
  async askOptional<T>(send: Send<T>): Promise<T | Refusal> {
    return this.ask(send).catch((error: unknown) => {
      const status = isFault(error, "unreachable") ? statusOf(error.cause) : undefined;
      if (status === undefined) throw error;
      return new Refusal("UnservedOperation", `The endpoint answered with the status ${status}.`);
    });
  }
}

interface RawReply {
  readonly statusCode: number;
  readonly headers: Readonly<Record<string, string | undefined>>;
}

/** A grant's reply has no content, so the SDK would take a proxy's sign-in page for a success. */
function refusePage({ statusCode, headers }: RawReply): void {
  if (!headers["content-type"]?.startsWith("text/html")) return;
  throw Object.assign(new Error("A web page came in place of the reply"), {
    $metadata: { httpStatusCode: statusCode },
  });
}

function statusOf(error: unknown): number | undefined {
  return (error as Partial<LakeFormationServiceException> | undefined)?.$metadata?.httpStatusCode;
}

function classify(cause: unknown): Error {
  if (isFault(cause)) return cause;
  if (cause instanceof LakeFormationServiceException) {
    const { name, message, $metadata } = cause;
    if (/^(UnrecognizedClient|ExpiredToken|InvalidSignature|IncompleteSignature)/.test(name)) {
      // The message for a bad signature quotes the request, session token included.
      return new Fault(
        "AWS refused the credentials",
        `${name}: ${message.split("\n", 1)[0]} Renew or correct them.`,
      );
    }
    if (($metadata.httpStatusCode ?? 400) < 500) return new Refusal(name, message);
  }
  // A reply that is not JSON comes with a hint for programmers on a second line.
  const [found] = (messageOf(cause) || String(cause)).split("\n", 1);
  return new Fault(
    "Lake Formation did not answer",
    `${found}. Check the region, the endpoint, the proxy and custom_ca_bundle, then run again.`,
    { kind: "unreachable", cause },
  );
}

/** A refusal is the last page. */
export function pages<Page extends { NextToken?: string }>(
  fetch: (token: string | undefined) => Promise<Page | Refusal>,
): AsyncGenerator<Page | Refusal> {
  return pagesOf("a Lake Formation listing", fetch, (page) =>
    page instanceof Refusal ? undefined : page.NextToken,
  );
}
