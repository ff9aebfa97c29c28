import { awaitAnswer } from "../../engine/lifeline.ts";

interface Sdk {
  readonly config: { credentials(options: { forceRefresh: boolean }): Promise<unknown> };
}

/** Makes a call with one of the SDK's clients. That renews a session by its own clock alone, which may be behind. */
export function callAws<T>(
  sdk: Sdk,
  signal: AbortSignal,
  call: (options: { abortSignal: AbortSignal }) => Promise<T>,
): Promise<T> {
  // A signal of its own, or many requests at once would pass the shared one's limit on listeners.
  const options = { abortSignal: AbortSignal.any([signal]) };
  return awaitAnswer(signal, () =>
    call(options).catch(async (error: unknown) => {
      if (!(error instanceof Error && error.name.startsWith("ExpiredToken"))) throw error;
      await sdk.config.credentials({ forceRefresh: true });
      return call(options);
    }),
  );
}
