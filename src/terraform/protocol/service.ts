import type { Notice } from "../../engine/fault.ts";
import type { Schema } from "../../schema/schema.ts";
import type { Values } from "../../schema/value.ts";

/** What the plugin protocol asks of a provider, with nothing of the wire left in it. */
export interface ProviderService {
  readonly schema: Schema;
  readonly resources: Readonly<Record<string, ResourceService>>;
  validate(config: Values): Reply;
  configure(config: Values): Reply;
  /** Ctrl-C: end waits and start no new write. Requests in flight still get their reply. */
  stop(): void;
  /** The process is about to exit. */
  close(): Promise<void>;
}

export interface ResourceService {
  readonly description: string;
  readonly schema: Schema;
  readonly schemaVersion: number;
  validate(config: Values): Reply;
  /** `stored` is the state's JSON, written by any release of ours or of the vendor's provider. */
  upgrade(stored: unknown, version: number): Reply & { readonly state: Values | null };
  read(request: { readonly state: Values; readonly private: Uint8Array }): Promise<StateReply>;
  plan(request: PlanRequest): Promise<PlanReply>;
  apply(request: ApplyRequest): Promise<StateReply>;
  import(id: string): Promise<StateReply>;
}

export interface Diagnostic extends Notice {
  readonly severity: "error" | "warning";
}

export interface Reply {
  readonly diagnostics: readonly Diagnostic[];
}

export interface StateReply extends Reply {
  /** Null when the resource does not exist. */
  readonly state: Values | null;
  readonly private: Uint8Array;
}

/** A create has no `prior`, and a destroy no `config`. */
export interface PlanRequest {
  readonly prior: Values | null;
  readonly config: Values | null;
  readonly private: Uint8Array;
}

export interface PlanReply extends StateReply {
  /** The top-level arguments that force a replacement. */
  readonly replacedBy: readonly string[];
  /** The planned state holds the digest of a configured secret, which Terraform must be told to accept. */
  readonly digestsSecret: boolean;
}

export interface ApplyRequest extends PlanRequest {
  readonly planned: Values | null;
}
