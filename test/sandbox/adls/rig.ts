import { Agent } from "node:https";
import {
  createDefaultHttpClient,
  createEmptyPipeline,
  createHttpHeaders,
  createPipelineRequest,
  type HttpMethods,
} from "@azure/core-rest-pipeline";
import { storageSharedKeyCredentialPolicy } from "@azure/storage-common";
import { afterEach, beforeEach } from "vitest";
import { type Adls, objectId, STORAGE_AUDIENCE, startAdls } from "../../../src/sandbox/adls/index.ts";

export const ETL = objectId("etl");
export const ANALYST = objectId("analyst");
export const ANALYSTS = objectId("analysts");
export const BASE = "user::rwx,group::r-x,other::---";

/** Locations of an empty filesystem, and of a directory and a file in it. */
export const FS = "datalake/scratch";
export const DIR = `${FS}/dir`;
export const FILE = `${DIR}/file`;

export let adls: Adls;
export let agent: Agent;

/** Gives each test a sandbox of its own. */
export function useAdls() {
  beforeEach(async () => {
    adls = await startAdls();
    agent = new Agent({ ca: adls.certificate, keepAlive: true });
    adls.lake.addFilesystem(FS);
    adls.lake.addFile(FILE, { content: "text" });
  });
  afterEach(() => adls.close());
}

export interface Sending {
  readonly headers?: Record<string, string>;
  readonly body?: string;
  /** A principal's name, to send its token. The default is the account's key. */
  readonly as?: string;
  readonly audience?: string;
  /** Another key, or null to leave the request unsigned. */
  readonly key?: string | null;
  /** Alters the headers after signing. */
  readonly altered?: Record<string, string>;
}

/** One request, signed by Microsoft's own signer. */
export async function send(method: HttpMethods, target: string, sending: Sending = {}) {
  const headers = createHttpHeaders({ "x-ms-version": "2023-11-03", ...sending.headers });
  const pipeline = createEmptyPipeline();
  if (sending.as) {
    const token = adls.tokens.issue(adls.tenant.principal(sending.as), sending.audience ?? STORAGE_AUDIENCE);
    headers.set("authorization", `Bearer ${token}`);
  } else if (sending.key !== null) {
    const [accountName = ""] = target.split("/");
    const accountKey = Buffer.from(sending.key ?? adls.tenant.account(accountName).keys[0], "base64");
    pipeline.addPolicy(storageSharedKeyCredentialPolicy({ accountName, accountKey }));
  }
  pipeline.addPolicy({
    name: "alter",
    sendRequest(request, next) {
      for (const [name, value] of Object.entries(sending.altered ?? {})) request.headers.set(name, value);
      return next(request);
    },
  });
  const request = createPipelineRequest({
    url: `${adls.url}/${target}`,
    method,
    headers,
    body: sending.body,
  });
  request.agent = agent;
  const response = await pipeline.sendRequest(createDefaultHttpClient(), request);
  const received = response.headers.toJSON();
  const text = response.bodyAsText ?? "";
  return {
    /** The status, and the error code if there is one. */
    outcome: [response.status, received["x-ms-error-code"]].join(" ").trim(),
    headers: received,
    text,
    json: text && received["content-type"]?.includes("json") ? JSON.parse(text) : undefined,
  };
}

export async function outcome(method: HttpMethods, target: string, sending: Sending = {}) {
  return (await send(method, target, sending)).outcome;
}

export function setAcl(location: string, acl: string, sending: Sending = {}) {
  const headers = { "x-ms-acl": acl, ...sending.headers };
  return outcome("PATCH", `${location}?action=setAccessControl`, { ...sending, headers });
}

export async function getAcl(location: string) {
  return (await send("HEAD", `${location}?action=getAccessControl`)).headers["x-ms-acl"];
}

export function recursive(location: string, mode: string, acl: string, as?: string) {
  const target = `${location}?action=setAccessControlRecursive&mode=${mode}`;
  return send("PATCH", target, { headers: { "x-ms-acl": acl }, as });
}

/** Repeats a request until it brings no continuation token. */
export async function pages(method: HttpMethods, target: string, sending: Sending = {}) {
  const replies = [await send(method, target, sending)];
  for (;;) {
    const token = replies.at(-1)?.headers["x-ms-continuation"];
    if (!token) return replies;
    replies.push(await send(method, `${target}&continuation=${encodeURIComponent(token)}`, sending));
  }
}

export function asDefault(acl: string) {
  return acl.replace(/(^|,)/g, "$1default:");
}

export function groups(count: number) {
  return Array.from({ length: count }, (_, n) => `group:${objectId(`team ${n}`)}:r--`).join();
}
