import { Fault, messageOf, type Notice } from "../engine/fault.ts";
import { conceal } from "../support/secrets.ts";
import { withDeadline } from "./attempts.ts";

/** Gives the short-lived password for one login. */
export type TokenSource = (signal: AbortSignal) => Promise<string>;

interface Issuer {
  readonly name: string;
  readonly advice: string;
  readonly at: Notice["at"];
}

/** Long enough for a credential chain to start the vendor's CLI. The SDKs do their own retrying. */
const patienceSeconds = 60;

export function tokenSource(issuer: Issuer, fetchToken: TokenSource): TokenSource {
  const failed = (found: string): Fault =>
    new Fault(`Cannot get ${issuer.name}`, `${found.trim().replace(/\.$/, "")}. ${issuer.advice}`, {
      at: issuer.at,
    });
  const late = (): Fault => failed(`No answer came in ${patienceSeconds} seconds`);
  return (signal) =>
    withDeadline({ seconds: patienceSeconds, signal, late }, (abandoned) =>
      fetchToken(abandoned).then(conceal, (error: unknown) => {
        throw error instanceof Fault ? error : failed(messageOf(error));
      }),
    );
}
