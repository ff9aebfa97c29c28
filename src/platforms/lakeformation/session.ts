import { getOrCreate } from "../../engine/collections.ts";
import { pairOf } from "../../engine/model.ts";
import type { Session } from "../../engine/platform.ts";
import type { Declaration, Grant } from "./declaration.ts";
import { type LakeContext, refsOf } from "./model.ts";
import type { Reader } from "./read/index.ts";
import type { Lake } from "./read/listings.ts";
import type { TagOwners } from "./read/tags.ts";
import type { Write } from "./steps.ts";
import type { Writer } from "./write.ts";

/** What serves a unit, which is a region and the catalog that requests name: `us-east-1/111122223333`. */
export interface Unit {
  readonly lake: Lake;
  readonly tags: TagOwners;
  readonly reader: Reader;
  readonly writer: Writer;
}

export function sessionOn(
  { lake, reader, writer }: Unit,
  written: Map<string, Grant[]>,
): Session<Declaration, LakeContext, Write> {
  return {
    read: (focus) => reader.readAfresh(focus, written),
    async write(batch) {
      const writes = batch.map(({ request }) => request);
      for (const { stage, grant } of writes) {
        const revoked = getOrCreate(written, pairOf(refsOf(lake.region, grant)), () => []);
        if (stage === "revoke" || stage === "clear") revoked.push(grant);
      }
      await writer.write(writes);
      return undefined;
    },
  };
}
