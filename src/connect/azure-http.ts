/** HTTP to Azure's services, on Microsoft's own pipeline. Import it on first use, as that is a large library. */
import {
  createDefaultHttpClient,
  createEmptyPipeline,
  createHttpHeaders,
  createPipelineRequest,
  defaultRetryPolicy,
  type HttpMethods,
  isRestError,
  type PipelinePolicy,
  type PipelineResponse,
  proxyPolicy,
  RestError,
} from "@azure/core-rest-pipeline";
import { Fault, messageOf } from "../engine/fault.ts";
import { isLoopback } from "./address.ts";

export interface AzureRequest {
  readonly method: HttpMethods;
  readonly url: string;
  readonly headers?: Readonly<Record<string, string | undefined>>;
  /** Runs again for each attempt, as a signature is dated and a token expires. */
  readonly signer?: PipelinePolicy;
  readonly signal?: AbortSignal;
}

export interface AzureReply extends PipelineResponse {
  /** An earlier attempt may have been carried out. */
  readonly repeated: boolean;
}

/** About a minute in all. A `Retry-After` is obeyed instead, however long. */
const RETRIES = { maxRetries: 9, retryDelayInMs: 200, maxRetryDelayInMs: 20_000 };
const SILENCE_MS = 120_000;
/** An address that does not answer at all is more often wrong than busy. */
const TRIES_TO_CONNECT = 3;
const NOT_CONNECTED = ["ENOTFOUND", "ECONNREFUSED"];
const THROTTLED = [429, 503];

const client = createDefaultHttpClient();

function isLocal({ hostname }: URL): boolean {
  return isLoopback(hostname.replace(/^\[|\]$/g, ""));
}

/** Refuses an address at which somebody else could read a token or a signed request. */
export function checkedUrl(text: string, argument: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === "https:" || (url?.protocol === "http:" && isLocal(url))) return url;
  throw new Fault(
    `${argument} is not an https URL`,
    "Start it with https://. Plain http is for loopback only.",
  );
}

/** Resolves with any status, once retries are spent. Redirects are not followed. */
export async function sendToAzure({
  method,
  url,
  headers = {},
  signer,
  signal,
}: AzureRequest): Promise<AzureReply> {
  const target = new URL(url);
  const attempts = { made: 0, doubtful: 0, repeated: false };
  const pipeline = createEmptyPipeline();
  if (!isLocal(target)) pipeline.addPolicy(proxyPolicy());
  pipeline.addPolicy(defaultRetryPolicy(RETRIES), { phase: "Retry" });
  if (signer) pipeline.addPolicy(signer, { phase: "Sign" });
  const watcher: PipelinePolicy = {
    name: "watchAttempts",
    async sendRequest(request, next) {
      attempts.made += 1;
      attempts.repeated = attempts.doubtful > 0;
      try {
        const response = await next(request);
        if (response.status >= 500 && !THROTTLED.includes(response.status)) attempts.doubtful += 1;
        return response;
      } catch (error) {
        const unsent = isRestError(error) && NOT_CONNECTED.includes(error.code ?? "");
        if (unsent && attempts.made >= TRIES_TO_CONNECT) throw new Error(error.message);
        if (!unsent) attempts.doubtful += 1;
        // The client reports its own time-out as an abort, which is not retried.
        const silent = error instanceof Error && error.name === "AbortError" && !signal?.aborted;
        throw silent ? new RestError("No answer came", { code: "ETIMEDOUT" }) : error;
      }
    },
  };
  pipeline.addPolicy(watcher, { afterPhase: "Sign" });

  const given = Object.entries(headers).filter((pair): pair is [string, string] => pair[1] !== undefined);
  const request = createPipelineRequest({
    method,
    url,
    headers: createHttpHeaders({ "user-agent": "grantwise", ...Object.fromEntries(given) }),
    timeout: SILENCE_MS,
    // A signal of its own, or many requests at once would pass the shared one's limit on listeners.
    abortSignal: signal && AbortSignal.any([signal]),
    allowInsecureConnection: isLocal(target),
  });
  try {
    return { ...(await pipeline.sendRequest(client, request)), repeated: attempts.repeated };
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof Fault) throw error;
    throw new Fault(
      `Cannot reach ${target.host}`,
      `${messageOf(error)}. Check the address, the network and any proxy.`,
      {
        kind: "unreachable",
      },
    );
  }
}

/** The body as JSON, or undefined if it is something else, such as a proxy's page. */
export function jsonOf<T>({ bodyAsText }: PipelineResponse): Partial<T> | undefined {
  try {
    return JSON.parse(bodyAsText?.trim() ?? "") ?? undefined;
  } catch {
    return undefined;
  }
}
