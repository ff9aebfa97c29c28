/** A cloud service that is running on loopback. */
export interface Simulator {
  readonly url: string;
  /** The vendor's environment variables that point a client at it, logged in as its default user. */
  readonly env: Readonly<Record<string, string>>;
  /** Every request so far, oldest first. */
  readonly requests: readonly SeenRequest[];
  close(): Promise<void>;
}

export interface SeenRequest {
  readonly method: string;
  /** The path and the query. */
  readonly url: string;
}
