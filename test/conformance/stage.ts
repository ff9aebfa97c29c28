import type { Block, Options } from "../support/stack.ts";

/** Three grants that one block can own, such as three privileges or three principals. */
export type Grant = "first" | "second" | "third";

/** One more that no such block owns: another object's, or another principal's. */
export type Held = Grant | "outside";

export interface History {
  /** What was held after each write that reached the server. Requests that only read are not in it. */
  readonly states: readonly (readonly Held[])[];
}

/**
 * A platform, freshly set up with nothing granted, and a limited operator who may manage it. Whatever asks
 * or edits "by hand" goes to the server directly, and shares no code with the product.
 */
export interface Stage {
  /** How the operator connects. */
  readonly options: Options;
  /** Whether the block's type overwrites what else it finds on create, as its vendor's does. */
  readonly overwrites: boolean;
  /** The argument that a notice about its grants points at. */
  readonly grantsArgument: string;

  block(grants: readonly Grant[]): Block;
  /** The same access, in another spelling. */
  respelt(grants: readonly Grant[]): Block;
  /** The text by which messages name a grant. */
  label(grant: Grant): string;
  readonly importId: string;

  /** In the order first, second, third, outside. */
  held(): Promise<Held[]>;
  grantByHand(grant: Held): Promise<void>;
  revokeByHand(grant: Held): Promise<void>;
  watch(work: () => Promise<unknown>): Promise<History>;

  /** From now on the operator cannot read the grants. Returns what undoes that. */
  denyReads(): Promise<() => Promise<void>>;
  /** The next write is carried out, and its reply never arrives. Returns how to connect for that to happen. */
  loseNextReply(): Promise<Options>;
  /** A block that reads well and that the server refuses to write, beside or after a grant of `first`. */
  refusedBlock(): Promise<Block>;
  /** A block for a principal that does not exist yet, and what creates it. */
  newcomer(): Promise<{ readonly block: Block; arrive(): Promise<void>; holds(): Promise<boolean> }>;

  /** Makes one direct entry the operator's only route to what it manages. */
  soleRoute(): Promise<SoleRoute>;
  entity?(): Promise<EntityStage>;
}

export interface SoleRoute {
  /** Owns that entry. It is applied first, and then destroyed. */
  readonly owning: Block;
  /** The same block, now spelling out that the operator holds too little. */
  readonly demoting: Block;
  /** By really trying, in a new session. */
  operatorCanManage(): Promise<boolean>;
}

export interface EntityStage {
  readonly block: Block;
  exists(): Promise<boolean>;
  createByHand(): Promise<void>;
  /** Puts data into it. Leave it out where it can hold none. */
  fill?(): Promise<void>;
}
