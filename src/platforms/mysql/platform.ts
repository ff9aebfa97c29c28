import { retryRead } from "../../connect/attempts.ts";
import type { Platform } from "../../engine/platform.ts";
import { createConnector } from "./client/connector.ts";
import { type Line, openLine } from "./client/line.ts";
import { Link } from "./client/link.ts";
import { complete } from "./complete.ts";
import type { MysqlContext } from "./context.ts";
import type { Declaration } from "./declaration.ts";
import { describe, nameOf } from "./describe.ts";
import { guard } from "./guard.ts";
import { Reader } from "./read/index.ts";
import { resolve } from "./resolve.ts";
import { inSession } from "./session.ts";
import type { MysqlSettings } from "./settings.ts";
import { steps } from "./steps/index.ts";

export function openMysql(
  settings: MysqlSettings,
  signal: AbortSignal,
): Platform<Declaration, MysqlContext, string> {
  const connector = createConnector(settings);
  const connect = (): Promise<Line> => openLine(connector, signal);
  const link = new Link(connect, settings.max_conn_lifetime_sec);
  const reader = new Reader(settings.operator);

  return {
    place: async (declared) => [{ unit: "server", declared }],
    read: (_, focus) => retryRead(signal, () => link.use((line) => reader.read(line, focus))),
    focusedReads: 6,
    resolve,
    complete,
    guard: (goal, { declared }) => guard(goal, declared, connector),
    steps,
    exclusively: (_, work, stopped) =>
      link.use((line) => inSession(line, { reader, connect, signal: stopped }, work)),
    describe,
    name: nameOf,
    close: () => link.close(),
  };
}
