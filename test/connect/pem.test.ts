import { createPrivateKey, X509Certificate } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { inspect } from "node:util";
import { expect, test } from "vitest";
import { readCertificates, readClientIdentity } from "../../src/connect/pem.ts";
import { selfSignedCertificate } from "../../src/support/certificate.ts";
import { faultOf, temporaryFolder } from "./support/loopback.ts";

const first = selfSignedCertificate(["first"]);
const second = selfSignedCertificate(["second"]);
const source = (value: string, name = "cert") => ({ value, at: [name] });

test.each<[string, (pem: string) => string]>([
  ["a BOM and CRLF", (pem) => `\uFEFF${pem.replaceAll("\n", "\r\n")}`],
  ["indentation", (pem) => `\n${pem.replace(/^/gm, "    ")}`],
  ["a preface", (pem) => `Bag Attributes\n  friendlyName: db\n${pem}`],
])("a bundle with %s reads as a clean one, inline or from a file", async (_, spoil) => {
  const bundle = spoil(first.cert) + spoil(second.cert);
  const path = join(await temporaryFolder(), "bundle.pem");
  await writeFile(path, bundle);
  for (const value of [bundle, path]) {
    expect(await readCertificates(source(value))).toBe((first.cert + second.cert).trim());
  }
  const { key } = await readClientIdentity(source(path), source(spoil(first.key)));
  expect(createPrivateKey(key).equals(createPrivateKey(first.key))).toBe(true);
});

test.each([
  ["a key", first.key],
  ["a cut-off bundle", first.cert + second.cert.slice(0, 100)],
  ["a damaged certificate", first.cert + second.cert.replace(/\n.{64}/, "")],
])("%s is no certificate", async (_, value) => {
  expect(await faultOf(readCertificates(source(value)))).toMatchObject({ summary: "Invalid certificate" });
});

test("a DER file gets the command that converts it", async () => {
  const path = join(await temporaryFolder(), "ca.der");
  await writeFile(path, new X509Certificate(first.cert).raw);
  expect((await faultOf(readCertificates(source(path)))).detail).toContain("-inform der");
});

const locked = createPrivateKey(first.key)
  .export({ type: "pkcs8", format: "pem", cipher: "aes-128-cbc", passphrase: "dummy" })
  .toString();

test.each([
  ["does not belong", second.key],
  ["passphrase", locked],
  ["PRIVATE KEY", first.cert],
  ["opening it as a path", first.key.replace(/^.*\n/, "")],
])("a bad key is explained with %j and never shown", async (cause, key) => {
  const fault = await faultOf(readClientIdentity(source(first.cert), source(key, "key")));
  expect(fault).toMatchObject({ at: ["key"], detail: expect.stringContaining(cause) });
  expect(inspect(fault)).not.toContain(key.split("\n")[1]);
});
