import { createPrivateKey, X509Certificate } from "node:crypto";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { selfSignedCertificate } from "../../src/support/certificate.ts";

test("a certificate is its own authority, and fits its key and exactly its hosts", () => {
  const addresses = fc.array(fc.oneof(fc.ipV4(), fc.ipV6()), { maxLength: 20 });
  const holds = fc.property(fc.domain(), addresses, (name, ips) => {
    const { cert, key } = selfSignedCertificate([name, ...ips]);
    const parsed = new X509Certificate(cert);
    expect(parsed.ca && parsed.checkIssued(parsed) && parsed.verify(parsed.publicKey)).toBe(true);
    expect(parsed.checkPrivateKey(createPrivateKey(key))).toBe(true);
    expect(parsed.checkHost(name)).toBe(name);
    expect(parsed.checkHost(`other.${name}`)).toBeUndefined();
    expect(ips.map((ip) => parsed.checkIP(ip))).toEqual(ips);
  });
  fc.assert(holds, { seed: 1, numRuns: 50 });
});

test("it is valid from a day ago for a year, across the change of date format in 2050", () => {
  vi.setSystemTime("2049-07-01T12:00:00Z");
  onTestFinished(() => void vi.useRealTimers());
  expect(new X509Certificate(selfSignedCertificate(["localhost"]).cert)).toMatchObject({
    validFrom: "Jun 30 12:00:00 2049 GMT",
    validTo: "Jul  1 12:00:00 2050 GMT",
  });
});
