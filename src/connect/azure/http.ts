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
import { Fault, messageOf } from "../../engine/fault.ts";
import { awaitAnswer } from "../../engine/lifeline.ts";
import { hostOf, isLoopback } from "../address.ts";
import { withDeadline } from "../attempts.ts";
import { keepAliveAfterHead } from "./keep-alive.ts";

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
const SILENCE_SECONDS = 120;
/** An address that has never answered is more often wrong than busy. */
const TRIES_TO_CONNECT = 3;
const NOT_CONNECTED = ["ENOTFOUND", "ECONNREFUSED"];
const THROTTLED = [429, 503];
const USER_AGENT = "grantwise";

keepAliveAfterHead(USER_AGENT);
const client = createDefaultHttpClient();
const hostsThatAnswered = new Set<string>();

function isLocal(url: URL): boolean {
  return isLoopback(hostOf(url));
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
  // A signal of its own, or many requests at once would pass the shared one's limit on listeners.
  const abortSignal = AbortSignal.any(signal ? [signal] : []);
  // The client's own time-out leaves the body out, and after a failure its timer keeps the process alive.
  const late = (): Error => new RestError("No answer came", { code: "ETIMEDOUT" });
  const deadline = { seconds: SILENCE_SECONDS, signal: abortSignal, late };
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
        const response = await withDeadline(deadline, (failed) => next({ ...request, abortSignal: failed }));
        hostsThatAnswered.add(target.host);
        if (response.status >= 500 && !THROTTLED.includes(response.status)) attempts.doubtful += 1;
        // The pipeline repeats a 429 only if it says when.
        if (response.status === 429 && !response.headers.has("retry-after")) {
          const ms = Math.min(RETRIES.retryDelayInMs * 2 ** (attempts.made - 1), RETRIES.maxRetryDelayInMs);
          response.headers.set("retry-after-ms", response.headers.get("retry-after-ms") ?? ms);
        }
        return response;
      } catch (error) {
        const unsent = isRestError(error) && NOT_CONNECTED.includes(error.code ?? "");
        if (unsent && attempts.made >= TRIES_TO_CONNECT && !hostsThatAnswered.has(target.host))
          throw new Error(error.message);
        if (!unsent) attempts.doubtful += 1;
        throw error;
      }
    },
  };
  pipeline.addPolicy(watcher, { afterPhase: "Sign" });

  const given = Object.entries(headers).filter((pair): pair is [string, string] => pair[1] !== undefined);
  const request = createPipelineRequest({
    method,
    url,
    headers: createHttpHeaders({ "user-agent": USER_AGENT, ...Object.fromEntries(given) }),
    abortSignal,
    allowInsecureConnection: isLocal(target),
  });
  try {
    const response = await awaitAnswer(signal, () => pipeline.sendRequest(client, request));
    return { ...response, repeated: attempts.repeated };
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
