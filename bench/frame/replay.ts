import pLimit from "p-limit";
import type { Contender, Work } from "./case.ts";

/** Terraform's default parallelism. */
const AT_ONCE = 10;

/** Sends the requests that a vendor's provider would for each block, with no start-up and none of Terraform's work. */
export function replay<Block>(
  name: string,
  blocks: readonly Block[],
  sequences: Partial<Record<Work, (block: Block) => Promise<unknown>>>,
): Contender {
  return {
    name,
    kind: "replay",
    works: Object.keys(sequences) as Work[],
    async run(work, limitSeconds) {
      const start = performance.now();
      const signal = AbortSignal.timeout(limitSeconds * 1000);
      await pLimit(AT_ONCE).map(blocks, (block) => signal.aborted || sequences[work]?.(block));
      return { seconds: (performance.now() - start) / 1000, stopped: signal.aborted };
    },
  };
}
