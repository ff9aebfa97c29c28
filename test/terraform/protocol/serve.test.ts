import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { bundle } from "../../../scripts/build.ts";
import type { Values } from "../../../src/schema/value.ts";
import { selfSignedCertificate } from "../../../src/support/certificate.ts";
import * as messages from "../../../src/terraform/protocol/messages.ts";
import { decodeValues, encodeValues } from "../../../src/terraform/protocol/values.ts";
import { call, frame, launchPlugin } from "./plugin-client.ts";
import { thingSchema } from "./toy-provider.ts";

const root = mkdtempSync(join(tmpdir(), "serve-"));
const main = join(root, "toy", "main.js");

beforeAll(() => bundle(join(import.meta.dirname, "toy-main.ts"), dirname(main)));
afterAll(() => rmSync(root, { recursive: true }));

async function launch(env: NodeJS.ProcessEnv = {}, args = [main]) {
  const cwd = mkdtempSync(join(root, "run-"));
  const plugin = await launchPlugin(args, cwd, env);
  onTestFinished(async () => {
    plugin.child.kill();
    await plugin.exited;
  });
  return { ...plugin, log: () => readFileSync(join(cwd, "toy.log"), "utf8").replace(/ \d+/g, "") };
}

function create(values: Values): Buffer {
  const planned = encodeValues(thingSchema, { name: "a", ...values });
  return frame(messages.apply.request.encode({ typeName: "toy_thing", planned }));
}

test("run by hand, it says that it is a plugin", async () => {
  const { exited } = await launch({ TF_PLUGIN_MAGIC_COOKIE: undefined });
  expect(await exited).toEqual({ code: 1, stderr: expect.stringContaining("plugin for Terraform") });
});

test("it does not serve without mutual TLS", async () => {
  const { handshake, exited } = await launch({ PLUGIN_CLIENT_CERT: undefined });
  expect(handshake).toContain("Unset TF_DISABLE_PLUGIN_TLS");
  expect((await exited).code).toBe(1);
});

test("only the client that launched it is served", async () => {
  const { dial } = await launch();
  await expect(call(dial(selfSignedCertificate(["localhost"])), "GetProviderSchema")).rejects.toThrow();
  await expect(call(dial({}), "GetProviderSchema")).rejects.toThrow();
  expect((await call(dial(), "GetProviderSchema")).status).toBe(0);
});

test("told to shut down, it closes the provider and removes its private folder", async () => {
  const { dial, address, exited, log } = await launch();
  expect(statSync(dirname(address)).mode & 0o777).toBe(0o700);
  expect((await call(dial(), "Shutdown")).status).toBe(0);
  expect(await exited).toEqual({ code: 0, stderr: "" });
  expect(log()).toBe("closed\n");
  expect(existsSync(dirname(address))).toBe(false);
});

test("where a socket's path would be too long, it listens on loopback", async () => {
  const TMPDIR = join(root, "long".repeat(25));
  mkdirSync(TMPDIR);
  const { handshake, dial } = await launch({ TMPDIR });
  expect(handshake).toMatch(/^1\|6\|tcp\|127\.0\.0\.1:\d+\|grpc\|[\w+/]+\n$/);
  expect((await call(dial(), "GetMetadata")).status).toBe(0);
});

test("SIGTERM lets a write that is under way finish and reply", async () => {
  const { dial, child, exited, log } = await launch();
  const applying = call(dial(), "ApplyResourceChange", create({ mood: "waiting" }));
  await vi.waitFor(log);
  child.kill("SIGTERM");
  const { state } = messages.apply.reply.decode((await applying).reply);
  expect(decodeValues(thingSchema, state)).toMatchObject({ name: "a" });
  expect((await exited).code).toBe(0);
  expect(log()).toBe("waiting\nfinished\nclosed\n");
});

test("when its parent is killed, it finishes its write and leaves", async () => {
  const parent = `require("node:child_process").spawn(process.execPath, [process.argv[1]], { stdio: "inherit" })`;
  const { dial, child, address, exited, log } = await launch({}, ["--eval", parent, main]);
  const session = dial();
  const applying = call(session, "ApplyResourceChange", create({ mood: "waiting" }));
  await vi.waitFor(log);
  child.kill("SIGKILL");
  session.destroy();
  await expect(applying).rejects.toThrow();
  // The plugin shares its parent's output, which closes only when both have gone.
  expect((await exited).stderr).toBe("");
  expect(log()).toBe("waiting\nfinished\nclosed\n");
  expect(existsSync(dirname(address))).toBe(false);
});

test("a call that it cannot take is refused, and the next one is served", async () => {
  const session = (await launch()).dial();
  const refusal = async (method: string, body: Buffer) => {
    const { status, reason } = await call(session, method, body);
    return `${status} ${reason}`;
  };
  expect(await refusal("ReadDataSource", frame())).toBe("12 no such method");
  expect(await refusal("ReadResource", Buffer.of(0, 0))).toBe("13 expected exactly one message");
  expect(await refusal("ReadResource", Buffer.of(1, 0, 0, 0, 0))).toBe("12 compression is not supported");
  expect(await refusal("ReadResource", frame(Buffer.alloc(200_000), 256 * 2 ** 20 + 1))).toBe(
    "8 the request is over the limit of 256 MiB",
  );
  expect((await call(session, "GetFunctions")).status).toBe(0);
});

test("large messages pass side by side", async () => {
  const session = (await launch()).dial();
  const items = ["x".repeat(12 * 2 ** 20)];
  const outcomes = await Promise.all(
    [1, 2].map(() => call(session, "ApplyResourceChange", create({ items }))),
  );
  for (const { reply } of outcomes) {
    const state = decodeValues(thingSchema, messages.apply.reply.decode(reply).state);
    expect(String(state?.items)).toHaveLength(12 * 2 ** 20);
  }
});
