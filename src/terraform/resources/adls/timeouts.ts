import parseDuration from "parse-duration";
import { Fault } from "../../../engine/fault.ts";
import type { Block, ValuesOf } from "../../../schema/schema.ts";
import type { Operation } from "../../resource.ts";

const DEFAULTS = { create: "30m", read: "5m", update: "30m", delete: "30m" } as const;
const GO_DURATION = /^((\d*\.)?\d+(ns|us|\u00b5s|ms|s|m|h))+$/;

export const timeouts = {
  nesting: "single",
  governs: true,
  description: "How long each operation may take, such as `90s` or `1h30m`.",
  members: {
    create: { type: "string", description: "`30m` by default." },
    read: { type: "string", description: "`5m` by default." },
    update: { type: "string", description: "`30m` by default." },
    delete: { type: "string", description: "`30m` by default." },
  },
} as const satisfies Block;

interface Timed {
  readonly timeouts: ValuesOf<typeof timeouts.members> | null;
}

export function timeout(values: Timed, operation: Operation): number {
  const text = values.timeouts?.[operation]?.trim() || DEFAULTS[operation];
  const ms = GO_DURATION.test(text) && parseDuration(text);
  if (ms) return ms;
  throw new Fault(
    `${JSON.stringify(text)} is not a time limit`,
    "Write a number and a unit, such as 90s, 30m or 1h30m.",
    {
      at: ["timeouts", operation],
    },
  );
}

export function checkTimeouts(values: Timed): void {
  for (const operation of ["create", "read", "update", "delete"] as const) timeout(values, operation);
}
